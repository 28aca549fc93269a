"""`faceaa status`: say whether the desktop is guarded."""

import argparse
import json

from faceaa_fast.desktop import control, places

NOT_SET_UP = "not guarding: it is not set up; run `faceaa setup`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = "Exits 0 only while it is guarding, and otherwise 1."


def run(arguments: argparse.Namespace) -> int:
    status = control.ask("status")
    if status is control.STOPPED and not places.settings_file().exists():
        status = status | {"summary": NOT_SET_UP}
    print(json.dumps(status) if arguments.json else status["summary"])
    return 0 if status["guarding"] else 1
