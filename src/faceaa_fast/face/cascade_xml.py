"""Turns OpenCV's cascade XML, in its present layout or its first, into the arrays that C reads."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError

RECTANGLES = 3  # of one feature, at most
MAX_TAGS = (
    1_000_000  # bounds the parser's memory; the largest cascade that OpenCV ships has 170,000
)


class Node(NamedTuple):
    feature: Element
    threshold: float
    children: tuple[int, ...]  # positions in the tree, below the threshold and above; 0 for a leaf
    votes: tuple[float, ...]


def pack_cascade(xml: bytes) -> bytes:
    return _core.write_pack("cascade", 1, cascade_arrays(xml))


def cascade_arrays(xml: bytes) -> dict[str, NDArray[Any]]:
    """The arrays that docs/detector.md lists."""
    _check_limit("XML tags", xml.count(b"<"), MAX_TAGS)
    # OpenCV lets a comment hold "--" and any bytes, as some published cascades do. XML does not.
    xml = re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", xml).lstrip()
    try:
        root = ElementTree.fromstring(xml, ElementTree.XMLParser(target=_PlainBuilder()))
        cascade = root.find("*[stages]")
        if cascade is None:
            raise InputError("not an OpenCV cascade: it has no <stages>")
        with np.errstate(over="ignore"):
            arrays = _arrays(cascade)
    except InputError:
        raise
    except ElementTree.ParseError as error:
        raise InputError(f"not an OpenCV cascade in XML: {error}") from error
    except (ValueError, LookupError, OverflowError) as error:
        raise InputError(f"malformed cascade: {error}") from error
    for name, values in arrays.items():
        if not np.isfinite(values).all():
            raise InputError(f"malformed cascade: its {name} are not all finite")
    return arrays


class _PlainBuilder(ElementTree.TreeBuilder):
    def doctype(self, name: str, public: str, system: str) -> None:
        """Entities could swell a small file past every limit."""
        raise InputError("not an OpenCV cascade: it declares a document type")


def _arrays(cascade: Element) -> dict[str, NDArray[Any]]:
    kind = cascade.findtext("featureType", "HAAR").strip()
    if kind != "HAAR":
        raise InputError(f"its features are {kind[:20]!r}; only Haar cascades can be read")
    stages = _items(cascade, "stages")
    _check_limit("stages", len(stages), _core.MAX_CASCADE_STAGES)
    if cascade.find("size") is None:
        window = [int(_words(cascade, side, 1)[0]) for side in ("width", "height")]
        thresholds = [_number(stage, "stageThreshold") for stage in stages]
        features = dict(enumerate(_items(cascade, "features")))
        trees = [
            [_tree(tree, features) for tree in _items(stage, "weakClassifiers")] for stage in stages
        ]
    else:
        window = [int(side) for side in _words(cascade, "size", 2)]
        thresholds = [_number(stage, "stage_threshold") for stage in stages]
        trees = [[[*map(_old_node, tree)] for tree in _items(stage, "trees")] for stage in stages]
    tree_nodes = [len(tree) for stage in trees for tree in stage]
    _check_limit("pixels on a side of its window", max(window), _core.MAX_CASCADE_SIDE)
    _check_limit("nodes in one tree", max(tree_nodes), _core.MAX_TREE_NODES)
    _check_limit("nodes", sum(tree_nodes), _core.MAX_CASCADE_NODES)

    nodes = [node for stage in trees for tree in stage for node in tree]
    parsed = {feature: _feature(feature, *window) for feature in {node.feature for node in nodes}}
    rectangles, weights, tilted = zip(*(parsed[node.feature] for node in nodes), strict=True)
    return {
        "window": np.array(window, np.int32),
        "stage_trees": np.array([len(stage) for stage in trees], np.int32),
        "stage_thresholds": np.array(thresholds, np.float32),
        "tree_nodes": np.array(tree_nodes, np.int32),
        "thresholds": np.array([node.threshold for node in nodes], np.float32),
        "children": np.array([node.children for node in nodes], np.int32),
        "votes": np.array([node.votes for node in nodes], np.float32),
        "rectangles": np.array(rectangles, np.int32),
        "weights": np.array(weights, np.float32),
        "tilted": np.array(tilted, np.uint8),
    }


def _tree(tree: Element, features: dict[int, Element]) -> list[Node]:
    """Each node is four words: two links, a feature and a threshold. Link -i is leaf i."""
    words = _words(tree, "internalNodes")
    _check_limit("nodes in one tree", len(words) // 4, _core.MAX_TREE_NODES)
    if len(words) % 4:
        raise ValueError("<internalNodes> must hold four numbers for each node")
    leaves = [float(word) for word in _words(tree, "leafValues", len(words) // 4 + 1)]
    nodes = []
    for first in range(0, len(words), 4):
        *links, feature = map(int, words[first : first + 3])
        if feature not in features or min(links) <= -len(leaves):
            raise ValueError("a node names a feature or a leaf that is not there")
        children = tuple(max(link, 0) for link in links)
        votes = tuple(0.0 if link > 0 else leaves[-link] for link in links)
        nodes.append(Node(features[feature], float(words[first + 3]), children, votes))
    return nodes


def _old_node(node: Element) -> Node:
    children, votes = zip(*_old_links(node), strict=True)
    return Node(_child(node, "feature"), _number(node, "threshold"), children, votes)


def _old_links(node: Element) -> Iterator[tuple[int, float]]:
    for side in ("left", "right"):
        if node.find(f"{side}_node") is None:
            yield 0, _number(node, f"{side}_val")
        else:
            yield int(_words(node, f"{side}_node", 1)[0]), 0.0


def _feature(feature: Element, width: int, height: int) -> tuple[list[Any], list[float], bool]:
    tilted = bool(int(feature.findtext("tilted", "0")))
    listed = _items(feature, "rects")
    _check_limit("rectangles in one feature", len(listed), RECTANGLES)
    rectangles, weights = [(0, 0, 0, 0)] * RECTANGLES, [0.0] * RECTANGLES
    for index, rectangle in enumerate(listed):
        words = (rectangle.text or "").split()
        if len(words) != 5:
            raise ValueError("a rectangle must be x, y, width, height and weight")
        x, y, w, h = map(int, words[:4])
        rectangles[index], weights[index] = (x, y, w, h), float(words[4])
        left, bottom = (x - h, y + w + h) if tilted else (x, y + h)
        if weights[index] and (min(left, y, w - 1, h - 1) < 0 or x + w > width or bottom > height):
            raise ValueError(f"rectangle {x} {y} {w} {h} is not inside the {width}x{height} window")
    return rectangles, weights, tilted


def _check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"the cascade has {count} {what}, past the limit of {limit}")


def _child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    if child is None:
        raise ValueError(f"<{tag}> is missing")
    return child


def _items(parent: Element, tag: str) -> list[Element]:
    items = list(_child(parent, tag))
    if not items:
        raise ValueError(f"<{tag}> is empty")
    return items


def _words(parent: Element, tag: str, count: int | None = None) -> list[str]:
    words = (_child(parent, tag).text or "").split()
    if not words or count not in (None, len(words)):
        raise ValueError(f"<{tag}> holds {len(words)} numbers")
    return words


def _number(parent: Element, tag: str) -> float:
    return float(_words(parent, tag, 1)[0])
