"""A folder of results holds the files of one run, whatever other runs do meanwhile."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from faceaa_fast._base.files import StrPath, exclusively
from faceaa_fast.reports.tables import write_json

PAGE = "report.html"
SUMMARY = "results.json"  # lists the files of its run, so that the next run can take them away
STAGING = ".faceaa-staging"
SUFFIXES = (".html", ".json", ".csv", ".svg")


def _files_of_last_run(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = json.loads((folder / SUMMARY).read_bytes())["files"]
        return {name for name in listed if Path(name).name == name and name.endswith(SUFFIXES)}
    return set()


@contextmanager
def replacing_results(path: StrPath, summary: dict[str, Any]) -> Iterator[Path]:
    """Gives an empty folder to write into. Once all is written, it replaces the last run's files.

    Runs take turns. The old files all go before the first new one comes, and the page goes first
    and comes last, so even a killed run leaves no mixture. Other files stay."""
    folder = Path(path)
    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / STAGING
    with exclusively(folder / SUMMARY):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(mode=0o700)
        try:
            yield staging
            names = sorted({SUMMARY, *(file.name for file in staging.iterdir())})
            write_json(staging / SUMMARY, summary | {"files": names})
            for name in _in_order(_files_of_last_run(folder) | {*names})[::-1]:
                (folder / name).unlink(missing_ok=True)
            for name in _in_order({*names}):
                (staging / name).replace(folder / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _in_order(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (name != SUMMARY, name == PAGE))
