"""`faceaa why`: explain the guard's last locks."""

import argparse
import os
import sys
import time
import webbrowser

from faceaa_fast.cli import options
from faceaa_fast.decision import Objection
from faceaa_fast.desktop import journal, places

# The cause, and the remedy.
EXPLANATIONS = {
    "stranger": (
        "the face in view was not an owner's",
        "If it was you, add this look with `faceaa setup`.",
    ),
    "unverified": (
        "a face was in view, but too unclear or too unlike an owner's to be sure",
        "Light your face and turn it to the camera, or add this look with `faceaa setup`.",
    ),
    "absent": (
        "no face was in view",
        "If you were there, aim the camera at your face, or raise absent_seconds in {settings}.",
    ),
    "spoof": (
        "the face showed no sign of life in time",
        "Blink when warned, sit nearer in more light, or raise life_seconds in {settings}.",
    ),
    "camera": (
        "the camera gave no new frames, or the machine slept",
        "Before a call, run `faceaa pause MINUTES`; otherwise try `faceaa setup`.",
    ),
    Objection.SCREEN: (
        Objection.SCREEN.cause,
        "If it was you, try other light, or set screen = false in {settings}.",
    ),
    Objection.NO_COLOR: (
        Objection.NO_COLOR.cause,
        "Turn on a light, or set screen = false in {settings}.",
    ),
    journal.ERROR: (
        "the guard failed, hung or was killed",
        "`faceaa resume` starts it again, or says what is wrong.",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--last", type=options.count, default=5, metavar="N", help="how many (default: 5)")
    add("--no-open", action="store_true", help="write the timeline, but open no browser")


def sentence(entry: journal.Entry) -> str:
    cause, remedy = EXPLANATIONS[entry.reason]
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.when))
    detail = f" ({entry.detail})" if entry.detail else ""
    remedy = remedy.format(settings=places.settings_file())
    return f"{when}  It locked because {cause}{detail}. {remedy}"


def has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def run(arguments: argparse.Namespace) -> int:
    entries = journal.read()[-arguments.last :]
    print("\n".join(map(sentence, entries)) or "The guard has logged no lock.", flush=True)
    if drawable := [entry for entry in entries if entry.decisions]:
        from faceaa_fast.reports.timeline import write_timeline

        last, page = drawable[-1], places.state_folder() / "timeline.html"
        source = f"the camera, before the lock of {time.ctime(last.when)}"
        write_timeline(page, last.decisions, source, last.threshold)
        print(f"Timeline: {page}")
        if not arguments.no_open and sys.stdout.isatty() and has_desktop():
            webbrowser.open(page.as_uri())
    return 0
