"""`faceaa export`: write the bundle for a phone."""

import argparse
import sys
from pathlib import Path

from faceaa_fast.cli import settings
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.template import Template


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="new, empty, or an earlier bundle")
    add("--model", metavar="FILE", help="also export a recogniser from `faceaa train`")
    add("--template", metavar="FILE", help="ship this owner; a phone can also enrol by itself")
    settings.add_lock_rule(parser, "the template's, or builtin")
    add("--fixed-batch", action="store_true", help="graphs take one sample, as accelerators want")


def run(arguments: argparse.Namespace) -> int:
    template = None if arguments.template is None else Template.load(arguments.template)
    contents = write_bundle(
        arguments.output,
        arguments.model,
        arguments.spoof_model,
        template,
        arguments.features,
        fixed_batch=arguments.fixed_batch,
        **settings.chosen(arguments),
    )
    size = sum(Path(arguments.output, name).stat().st_size for name in contents["sha256"])
    print(f"{arguments.output}: a bundle of {size / 1e6:.1f} MB, {contents['features']} features")
    for name in ("model", "spoof"):
        if graph := contents.get(name):
            print(
                f"{name}.onnx: {graph['method']}; parity with Python within "
                f"{graph['parity_error']:.1e} of the scores' range"
            )
    if "model" in contents and contents["model"]["features"] is None:
        print(
            f"{arguments.model} does not record its features, so the runner cannot feed "
            "model.onnx from a camera; a model from `faceaa train` does",
            file=sys.stderr,
        )
    if template:
        print("The bundle holds pictures of its owner; keep it as private.", file=sys.stderr)
    return 0
