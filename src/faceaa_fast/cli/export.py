"""`faceaa export`: write the bundle for a phone."""

import argparse
import sys
from pathlib import Path
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast.cli import settings
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.export.folder import TEMPLATE
from faceaa_fast.settings import DEFAULTS
from faceaa_fast.template import Template


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="new, empty, or an earlier bundle")
    add("--model", metavar="FILE", help="also export a recogniser from `faceaa train`")
    add("--template", metavar="FILE", help="ship this owner; a phone can also enrol by itself")
    add("--migrate", metavar="BUNDLE", help="write an earlier release's bundle again, up to date")
    settings.add_lock_rule(parser, "the template's, or builtin")
    add("--fixed-batch", action="store_true", help="graphs take one sample, as accelerators want")


def migrated(arguments: argparse.Namespace) -> dict[str, Any]:
    from faceaa_fast.export.migration import migrate_bundle

    parts = arguments.model, arguments.spoof_model, arguments.template, arguments.features
    if any(parts) or arguments.fixed_batch or DEFAULTS | settings.chosen(arguments) != DEFAULTS:
        raise InputError("--migrate keeps a bundle's own parts and settings, and takes no others")
    contents = migrate_bundle(arguments.migrate, arguments.output)
    if (threshold := contents["settings"]["threshold"]) < 0:
        print(
            f"Its threshold of {threshold:g} is kept, and lets more strangers in than the default. "
            "If it was lowered against false locks, export the bundle again without it.",
            file=sys.stderr,
        )
    return contents


def exported(arguments: argparse.Namespace) -> dict[str, Any]:
    template = None if arguments.template is None else Template.load(arguments.template)
    return write_bundle(
        arguments.output,
        arguments.model,
        arguments.spoof_model,
        template,
        arguments.features,
        fixed_batch=arguments.fixed_batch,
        **settings.chosen(arguments),
    )


def run(arguments: argparse.Namespace) -> int:
    contents = migrated(arguments) if arguments.migrate else exported(arguments)
    size = sum(Path(arguments.output, name).stat().st_size for name in contents["sha256"])
    print(f"{arguments.output}: a bundle of {size / 1e6:.1f} MB, {contents['features']} features")
    for name in ("model", "spoof"):
        if graph := contents.get(name):
            print(
                f"{name}.onnx: {graph['method']}; parity with Python within "
                f"{graph['parity_error']:.1e} of the scores' range"
            )
    if contents["settings"]["screen"]:
        print("screen.engine: minifasnet; it needs the camera's chroma on the phone")
    if "model" in contents and contents["model"]["features"] is None:
        print(
            f"{arguments.model or 'model.onnx'} does not record this release's features, so the "
            "runner can score arrays with it but cannot feed it from a camera; a new model from "
            "`faceaa train` does",
            file=sys.stderr,
        )
    if TEMPLATE in contents["sha256"]:
        print("The bundle holds pictures of its owner; keep it as private.", file=sys.stderr)
    return 0
