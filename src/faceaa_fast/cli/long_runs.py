"""What every long run shares: the cache, the workers and the folder of results."""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast.cli.options import count
from faceaa_fast.evaluation.cache import FeatureCache, open_cache
from faceaa_fast.reports.tables import printable


def add_scale_arguments(parser: argparse.ArgumentParser) -> None:
    """Pass `jobs` and `dask` to `parallel.open_workers`, and the arguments to `chosen_cache`."""
    group = parser.add_argument_group("cache and workers")
    group.add_argument("--jobs", type=count, metavar="N", help="processes (default: one a core)")
    group.add_argument(
        "--dask", metavar="ADDRESS", help="run on a Dask cluster: its scheduler, or 'local'"
    )
    storing = group.add_mutually_exclusive_group()
    storing.add_argument(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="where features are kept; as sensitive as the footage (default: your cache folder)",
    )
    storing.add_argument("--no-cache", action="store_true", help="keep no features on disk")


def chosen_cache(arguments: argparse.Namespace) -> FeatureCache:
    return open_cache(not arguments.no_cache and (arguments.cache or True))


def scale_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords that both benchmarks' Python calls take."""
    cache = chosen_cache(arguments).folder or False
    return {"cache": cache, "jobs": arguments.jobs, "dask": arguments.dask, "on_read": tell_early}


def tell_early(reading: str) -> None:
    """Someone at a terminal can stop a long run that has misread the folder."""
    if sys.stderr.isatty():
        print(printable(reading), file=sys.stderr)


def print_answer(answer: Iterable[str]) -> None:
    print(*map(printable, answer), "", sep="\n")


def print_notices(notices: Iterable[str], cache: FeatureCache) -> None:
    """At the end of a run, so that a refusal stays one line."""
    for notice in notices:
        print(printable(notice), file=sys.stderr)
    if cache.folder:
        print(f"Features are cached in {cache.folder}; guard it like the footage.", file=sys.stderr)


def add_output_folder(parser: argparse.ArgumentParser, default_name: str) -> None:
    meaning = f"for the report and the scores (default: a new folder, {default_name})"
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help=meaning)


def _claimed(name: str) -> Path:
    """A new folder. Of two runs that start together, only one can make it."""
    folder, numbers = Path(name), itertools.count(2)
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = Path(f"{name}-{next(numbers)}")


@contextmanager
def output_folder(
    chosen: Path | None, default_name: str, source: Path, file_names: Iterable[str]
) -> Iterator[Path]:
    """Tried before the long work. One that we made goes again if nothing is written to it."""
    folder = chosen or _claimed(default_name)
    if source.resolve() in [(folder / name).resolve() for name in file_names]:
        raise InputError(f"{source}: the results would replace it; choose another folder")
    is_new = not chosen or not folder.exists()
    if not is_new and not folder.is_dir():
        raise InputError(f"{folder}: is a file; name a folder for the results")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=folder).close()
        yield folder
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
