"""The `faceaa` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from faceaa_fast._base.errors import InputError

COMMANDS = {
    "setup": "guard this desktop: choose a camera, enrol, try it, and start at login",
    "status": "say whether this desktop is guarded",
    "pause": "free the camera for some minutes",
    "resume": "end a pause, or start the guard",
    "why": "explain the last locks",
    "guard": "run the guard in the foreground",
    "demo": "watch a rendered takeover; needs no camera and no download",
    "enroll": "make the owner's template from videos, photos or a camera",
    "watch": "watch a video or a camera, and lock when the owner is gone",
    "detect": "print or draw face boxes and landmarks",
    "train": "fit one of the nine recognisers on a manifest",
    "evaluate": "run the first paper's protocols, and measure the product as a lock",
    "spoof": "train or evaluate an LBP-TOP spoof model",
    "export": "write the bundle for a phone",
    "models": "list, fetch, import or calibrate embedding models",
    "doctor": "check this installation",
}
# Their arrays are too small to share out, and the libraries' idle threads spin while they wait.
SINGLE_THREADED = ("setup", "guard", "enroll", "watch", "detect")
BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


class PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("faceaa", version("faceaa-fast"))
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="faceaa", description="Lock when the live owner is gone.")
    parser.add_argument("--version", action=PrintVersion, nargs=0, help="print the version")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words and words[0] == name:  # importing only this one keeps start-up short
            if name in SINGLE_THREADED:
                os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
                os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
            module = import_module(f"{__name__}.{name}")
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser.parse_args(words or ["--help"])


def explain(error: Exception) -> str:
    """One line that names the file and the cause."""
    text = str(error)
    if isinstance(error, OSError) and error.filename is not None:
        text = f"{error.filename}: {error.strerror}"
    return " ".join(text.splitlines())


def fill_closed_streams() -> None:
    """A service manager may start us with none. The next file opened would take that number."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115


def main(words: Sequence[str] | None = None) -> int:
    fill_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        return int(arguments.run(arguments))
    except BrokenPipeError:
        # The reader has gone; spare Python's last flush the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (InputError, OSError) as error:
        print(f"faceaa: {explain(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
