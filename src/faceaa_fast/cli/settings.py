"""A session's settings as flags, for the commands that run a lock or export one."""

import argparse
from typing import Any

from faceaa_fast.cli import options
from faceaa_fast.settings import DEFAULTS, MEANINGS, NUMBERS


def add_lock_rule(
    parser: argparse.ArgumentParser, default_features: str
) -> argparse._ActionsContainer:
    """Adds what decides a lock. Gives the group of --no-learn, for flags that exclude it."""
    liveness, learning = (parser.add_mutually_exclusive_group() for _ in range(2))
    liveness.add_argument(
        "--spoof-model", metavar="FILE", help="also use a model from `faceaa spoof train`"
    )
    for name, group in {"liveness": liveness, "learn": learning}.items():
        meaning = f"do not {MEANINGS[name]}"
        group.add_argument(f"--no-{name}", dest=name, action="store_false", help=meaning)
    parser.add_argument(
        "--no-screen", dest="screen", action="store_false", help=f"do not {MEANINGS['screen']}"
    )
    options.add_features(parser, default_features)
    for name in NUMBERS:
        kind, metavar = {
            "threshold": (options.finite, "T"),
            "min_window": (options.window, "SIZE"),
        }.get(name, (options.positive, "SECONDS"))
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            default=DEFAULTS[name],
            metavar=metavar,
            help=f"{MEANINGS[name]} (default: %(default)g)",
        )
    return learning


def chosen(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings, as keywords for `Session` or `write_bundle`."""
    return {name: getattr(arguments, name) for name in DEFAULTS}
