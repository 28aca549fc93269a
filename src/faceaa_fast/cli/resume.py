"""`faceaa resume`: end a pause, or start a guard that is not running."""

import argparse

from faceaa_fast._base.errors import InputError
from faceaa_fast.desktop import control, launch, places


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--restart", action="store_true", help="start afresh, with the settings and templates"
    )
    parser.epilog = "Exits as `faceaa status` does."


def run(arguments: argparse.Namespace) -> int:
    status = control.ask("resume")
    if arguments.restart or "pid" not in status:
        from faceaa_fast.desktop import config

        if not places.settings_file().exists():
            raise InputError("the guard is not set up; run `faceaa setup`")
        config.load()  # a mistake in it must not cost the guard that is running
        launch.stop()
        status = launch.start()
    print(status["summary"])
    return 0 if status["guarding"] else 1
