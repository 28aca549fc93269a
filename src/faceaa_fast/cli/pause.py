"""`faceaa pause`: free the camera for a while."""

import argparse
import sys
import time

from faceaa_fast.desktop import control

PATIENCE_SECONDS = 3.0  # whoever has just typed the command may be looking at the keys
RETRY_SECONDS = 0.2


def minutes(text: str) -> float:
    if not 0 < float(text) <= control.MAX_PAUSE_MINUTES:
        raise argparse.ArgumentTypeError(
            f"{text} must be above 0, and at most {control.MAX_PAUSE_MINUTES}"
        )
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("minutes", type=minutes, metavar="MINUTES", help="it then guards again")
    parser.epilog = "Exits 1 if it is refused: only an owner who is verified now may pause it."


def run(arguments: argparse.Namespace) -> int:
    give_up = time.monotonic() + PATIENCE_SECONDS
    status = control.ask("pause", minutes=arguments.minutes)
    while status["guarding"] and time.monotonic() < give_up:
        time.sleep(RETRY_SECONDS)
        status = control.ask("pause", minutes=arguments.minutes)
    if status["mode"] == "paused" and "refusal" not in status:
        print(status["summary"])
        return 0
    print(f"faceaa: {status.get('refusal', status['summary'])}", file=sys.stderr)
    return 1
