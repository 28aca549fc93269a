"""faceaa models: the pretrained networks."""

import argparse
import sys

from faceaa_fast._base.errors import InputError
from faceaa_fast.embedders import load
from faceaa_fast.embedders.catalogue import KNOWN, known_location, locate, models_folder, published


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=ACTIONS[name])
        return command

    action("list", "show the known models, and check those that are installed")
    pull = action("pull", "download a model from its maker")
    install = action("import", "install a model from its maker's file")
    for command in (pull, install):
        command.add_argument("name", type=str.lower, choices=published())
    install.add_argument("source", metavar="FOLDER", help="the file, or the folder that holds it")
    fit = action("calibrate", "fit a model's scores on photos of people other than the owner")
    fit.add_argument("model", metavar="MODEL", help=f"{', '.join(KNOWN)}, or an .onnx file")
    fit.add_argument("folder", metavar="FOLDER", help="holds a folder of photos for each person")


def state(name: str) -> str:
    location = known_location(name)
    if not location.network.exists():
        return f"not installed; {location.install_advice}"
    try:
        if name not in KNOWN:
            location.read_network()
            return "ready; sessions that get colour use it"
        load(name)
    except (InputError, OSError) as error:
        return f"unusable: {error}"
    if location.calibration_file.exists():
        return "ready, with your calibration"
    if KNOWN[name].makers_calibration:
        return f"ready, with its makers' threshold; to fit it, {location.calibrate_advice}"
    return "ready"


def list_models(_: argparse.Namespace) -> None:
    print(f"models are kept in {models_folder()}", file=sys.stderr)
    for name, known in published().items():
        print(f"{name:13} {known.summary}: {state(name)}")


def pull(arguments: argparse.Namespace) -> None:
    from faceaa_fast.embedders.install import pull_model

    print(pull_model(arguments.name))


def install(arguments: argparse.Namespace) -> None:
    from faceaa_fast.embedders.install import import_model

    print(import_model(arguments.name, arguments.source))


def calibrate(arguments: argparse.Namespace) -> None:
    from faceaa_fast.evaluation import calibration

    fit = calibration.calibrate(arguments.model, arguments.folder)
    print(fit, file=sys.stderr)
    print(locate(arguments.model).calibration_file)


ACTIONS = {"list": list_models, "pull": pull, "import": install, "calibrate": calibrate}


def run(arguments: argparse.Namespace) -> int:
    arguments.action(arguments)
    return 0
