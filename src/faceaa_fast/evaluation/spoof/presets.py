"""The experiments of the LBP-TOP paper, with the error rates that it prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast._core import LBP_CROP_SIDE
from faceaa_fast.evaluation.own_methods import OwnMethod
from faceaa_fast.evaluation.spoof.features import FeatureKind, Motion, Multiscale, Planes
from faceaa_fast.evaluation.spoof.pretrained import Pretrained
from faceaa_fast.liveness.lbp import LBPTop

CLASSIFIERS = {"chi-square": "ChiSquare", "lda": "LDA", "svm": "SVM", "compact-svm": "CompactSVM"}
RADII = range(1, 7)
DEFAULT_RADII = (1, 2, 3, 4)  # the paper's balance of size and error
STILL = LBPTop((), planes="xy")


@dataclass(frozen=True)
class Method:
    features: FeatureKind
    classifier: str | OwnMethod = "SVM"

    @property
    def pretrained(self) -> bool:
        return isinstance(self.features, Pretrained)

    @property
    def name(self) -> str:
        if self.pretrained:
            return self.features.name
        return f"{self.features.name} + {getattr(self.classifier, 'name', self.classifier)}"


@dataclass(frozen=True)
class Figure:
    """Each line has one method for each of RADII."""

    title: str
    lines: Mapping[str, Sequence[Method]]
    note: str = ""
    with_sizes: bool = False


def _up_to(radius: int, classifier: str = "SVM", **options: Any) -> Method:
    return Method(Planes(LBPTop(range(1, radius + 1), **options)), classifier)


def _sweep(classifier: str = "SVM", **options: Any) -> list[Method]:
    return [_up_to(radius, classifier, **options) for radius in RADII]


# Development and test HTER in percent, on Replay-Attack. The authors' scripts compute ri where the
# paper says riu2, so that row is run both ways.
TABLE_1 = {
    "still": (Method(Planes(STILL)), 14.84, 15.16),
    "multiscale": (Method(Multiscale()), 13.90, 13.87),
    "motion": (Method(Motion(), "MLP"), 11.78, 11.79),
    "riu2": (_up_to(6, mapping="riu2"), 9.78, 11.15),
    "ri": (_up_to(6, mapping="ri"), 9.78, 11.15),
    "p4": (_up_to(6, points=(8, 4, 4)), 8.49, 9.03),
    "u2": (_up_to(4), 8.49, 7.95),
    "plain": (_up_to(2, mapping="plain"), 7.88, 7.60),
    "p16": (_up_to(2, points=(8, 16, 16)), 9.16, 8.22),
}
PUBLISHED = {method: (development, test) for method, development, test in TABLE_1.values()}

_PLANE_SETS = [("xy",), ("xt",), ("yt",), ("xt", "yt"), ("xy", "xt", "yt")]
FIGURES = {
    "figure4": [
        Figure(
            "Figure 4: planes, with LDA",
            {"+".join(planes).upper(): _sweep("LDA", planes=planes) for planes in _PLANE_SETS},
            "The paper finds that the planes with time beat XY, and that all three are best.",
        )
    ],
    "figure5": [
        Figure(
            "Figure 5: classifiers",
            {name: _sweep(name) for name in CLASSIFIERS.values()},
            "The paper prints 7.97% for its best SVM and 11.35% for LDA with the same setting. "
            "CompactSVM is not in the paper.",
        )
    ],
    "figure6": [
        Figure(
            "Figure 6: mappings, with SVM",
            {mapping: _sweep(mapping=mapping) for mapping in ("plain", "u2", "riu2", "ri")},
            "In the paper riu2 settles near 11% and u2 near 8%; plain reaches 7.60% at 2.",
            with_sizes=True,
        )
    ],
    "figure7": [
        Figure(
            f"Figure 7{part}: points in XT and YT, with {classifier}",
            {f"P = {p}": _sweep(classifier, points=(8, p, p)) for p in (4, 8, 16)},
            note,
        )
        for part, classifier, note in [
            ("a", "SVM", "In the paper 8 points are best, settling near 8%."),
            ("b", "LDA", "In the paper 16 points are best."),
        ]
    ],
    "figure8": [
        Figure(
            "Figure 8: one radius or all up to it, with SVM",
            {"all": _sweep(), "one": [Method(Planes(LBPTop(radius))) for radius in RADII]},
            "In the paper the error grows with a single radius, and stays low with all of them.",
        )
    ],
}
PRESETS = ["all", "table1", *FIGURES, *TABLE_1, Pretrained.name]


def lbp_setting(options: Mapping[str, Any]) -> LBPTop:
    """The XY plane alone looks at one frame, unless radii in time are given."""
    is_flat = options.get("planes") in ("xy", ["xy"], ("xy",))
    setting = LBPTop(**{"radii_t": () if is_flat else DEFAULT_RADII, **options})
    if 2 * setting.margin >= LBP_CROP_SIDE:
        raise InputError(
            f"a radius of {setting.margin} leaves nothing of a {LBP_CROP_SIDE}-pixel face"
        )
    return setting


def default_classifier(features: FeatureKind) -> str:
    """For an LBP setting, the one that `faceaa spoof train` would store."""
    return "CompactSVM" if isinstance(features, Planes) else "SVM"


def chosen_experiments(presets: Sequence[str]) -> tuple[list[Method], list[Figure]]:
    """The rows of the table, and the figures."""
    names = {name.lower() for name in presets}
    if unknown := names - set(PRESETS):
        raise InputError(f"no preset is called {min(unknown)!r}; there are {', '.join(PRESETS)}")
    rows = [row[0] for name, row in TABLE_1.items() if names & {name, "table1", "all"}]
    rows += [Method(Pretrained.installed())] if Pretrained.name in names else []
    return rows, [figure for name in FIGURES if names & {name, "all"} for figure in FIGURES[name]]
