"""A researcher's own code, named as `module:name`: finding it, and telling when it has changed.

Only the name and a digest of the source travel to a worker, which imports the module for itself.
So the code may hold what cannot be pickled, and no worker answers with an older version of it."""

import ast
import importlib
import importlib.machinery
import importlib.util
import re
import site
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation.cache import content_digest, key_of

# Two letters or more before the colon, since C:model is a path on Windows.
NAME = re.compile(r"(?!\d)(\w[\w.]+?)(?:\.py)?:((?!\d)\w[\w.]*)")

_importing = threading.Lock()
_imported: dict[str, tuple[str, Any]] = {}  # by module: the digest of its source, and the module


class OwnCodeError(InputError):
    """A fault of the researcher's code. No file is skipped for it: it ends the run."""


def names_code(text: str) -> bool:
    return bool(NAME.fullmatch(text)) and not Path(text).exists()


def as_list(chosen: Any) -> list[Any]:
    """One name or object, or several."""
    return list(chosen) if isinstance(chosen, list | tuple) else [chosen]


def _is_library(path: Path) -> bool:
    """Whether the file is Python's, an installed package's or ours."""
    homes = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(path.is_relative_to(home) for home in [*homes, str(Path(__file__).parents[1])])


def _files(top: str, folder: str) -> list[Path]:
    """The source of a top-level module or package; nothing if there is none."""
    spec = importlib.machinery.PathFinder.find_spec(top, [folder, *sys.path])
    if spec is None or spec.origin is None:  # an editable install has a finder of its own
        with suppress(ValueError):
            spec = importlib.util.find_spec(top) or spec
    if spec is None:
        return []
    if homes := spec.submodule_search_locations:
        return sorted(file for home in homes for file in Path(home).rglob("*.py"))
    return [Path(spec.origin)] if spec.has_location and spec.origin else []


def _imports(file: Path) -> Iterator[str]:
    """The top-level names that a file imports, inside its functions too."""
    with suppress(SyntaxError, ValueError):  # the import itself will say what is wrong
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _source(module: str, folder: str) -> tuple[str, set[str]]:
    """A digest of the module's package and of the user's modules that it imports, and the names
    of those that are the user's."""
    importlib.invalidate_caches()
    first = module.partition(".")[0]
    waiting, seen, own, digests = [first], {first}, set(), []
    for top in waiting:
        files = _files(top, folder)
        if files and not _is_library(files[0]):
            own.add(top)
            imported = sorted({name for file in files for name in _imports(file)} - seen)
            seen.update(imported)
            waiting += imported
        if top in own or top == first:
            digests += [(file.name, content_digest(file)) for file in files]
    return key_of(digests), own


def _import_afresh(module: str, folder: str, own: set[str]) -> Any:
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        file = getattr(sys.modules[name], "__file__", None)
        if not (file and _is_library(Path(file))):
            del sys.modules[name]
    # Python would take compiled code for current if an edit kept its size and its second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, folder)
    try:
        return importlib.import_module(module)
    finally:
        sys.dont_write_bytecode = before
        sys.path.remove(folder)
        if folder not in sys.path:  # for imports inside its functions; last, to hide no library
            sys.path.append(folder)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turns any error into one line, with the last place in the user's own files that it left."""
    try:
        yield
    except OwnCodeError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            f" ({Path(frame.filename).name}, line {frame.lineno})"
            for frame in frames
            if Path(frame.filename).is_file() and not _is_library(Path(frame.filename))
        ]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = " ".join(str(error).split())[:300]
        raise OwnCodeError(f"{name}: {kind}{cause}{''.join(places[-1:])}") from error


@dataclass(frozen=True)
class OwnCode:
    """`digest` is None for an object that was passed from Python, whose source is unknown."""

    name: str
    digest: str | None
    folder: str = ""
    given: Any = None

    @classmethod
    def of(cls, named: Any) -> "OwnCode":
        """From `module:name`, looked for in the current folder too, or from the object itself."""
        if not isinstance(named, str):
            return cls(getattr(named, "__name__", type(named).__name__), None, given=named)
        if not (match := NAME.fullmatch(named)):
            raise InputError(f"{named!r} is not like module:name")
        folder = str(Path.cwd())
        with blaming(named):
            return cls(named, _source(match[1], folder)[0], folder)

    @property
    def mark(self) -> str:
        """For a report: which version of the code was run."""
        return f"source {self.digest[:8]}" if self.digest else "from Python"

    def load(self) -> Any:
        if self.digest is None:
            return self.given
        match = NAME.fullmatch(self.name)
        assert match
        module, attribute = match.groups()
        with _importing, blaming(self.name):
            if _imported.get(module, ("", None))[0] != self.digest:
                digest, own = _source(module, self.folder)
                if digest != self.digest:
                    raise InputError(
                        f"its source has changed since the run began, or a worker lacks the same "
                        f"source in {self.folder}"
                    )
                _imported[module] = digest, _import_afresh(module, self.folder, own)
            return reduce(getattr, attribute.split("."), _imported[module][1])
