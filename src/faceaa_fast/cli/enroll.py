"""`faceaa enroll`: make the owner's template, or add to it."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from faceaa_fast import media
from faceaa_fast._base.errors import InputError, naming
from faceaa_fast._base.files import check_writable, exclusively
from faceaa_fast._base.progress import progress
from faceaa_fast.cli import options
from faceaa_fast.enrolment import Enrolment, enroll
from faceaa_fast.media.reading import frames_with_progress
from faceaa_fast.template import Template


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=options.SOURCE_HELP)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the template")
    existing = parser.add_mutually_exclusive_group().add_argument
    existing("--add", action="store_true", help="add to the template in FILE")
    existing("--force", action="store_true", help="replace FILE if it exists")
    parser.add_argument(
        "--insist", action="store_true", help="with --add: it is you, even if it is not recognised"
    )
    options.add_features(
        parser, "mobilefacenet if it is installed, or else builtin; with --add, the template's"
    )
    options.add_rotate(parser)
    options.add_min_window(parser)
    parser.epilog = "--add --features NAME with no SOURCE moves a template to other features."


def say(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


def run(arguments: argparse.Namespace) -> int:
    sources, output = arguments.sources, Path(arguments.output)
    if not sources and not (arguments.add and arguments.features):
        raise InputError("name a video, a photo, a folder or a camera to enrol from")
    if arguments.insist and not arguments.add:
        raise InputError("--insist goes with --add")
    if len(sources) > 1 and any(map(media.is_camera, sources)):
        raise InputError("enrol from a camera by itself, then give the other sources with --add")
    if media.is_photo(output) or media.is_video(output):
        raise InputError(f"{output}: that is a photo's or a video's name; try me.faceaa")

    check_writable(output)
    options.check_not_a_source(output, sources)
    if output.exists() and not (arguments.add or arguments.force):
        raise InputError(f"{output}: exists already; --add adds to it, and --force replaces it")
    if arguments.add and not output.exists():
        raise InputError(f"{output}: there is no template to add to; leave out --add to make one")

    with exclusively(output) if output.exists() else nullcontext():
        earlier = Template.load(output) if arguments.add else None
        template, advice = make_template(arguments, earlier)
        template.save(output, overwrite=arguments.add or arguments.force)

    for sentence in advice:
        say(sentence)
    crops = f"{template.crop_count} face crop{'s' * (template.crop_count != 1)}"
    print(f"{output}: {crops}, {template.features} features")
    return 0


def frames_of(sources: list[str], rotate: int) -> Iterator[media.Frame]:
    paths = [path for source in sources for path in media.expand(source)]
    for path in progress(paths, "enrolling", unit="file"):
        yield from frames_with_progress(path, path.name, rotate=rotate)


def make_template(
    arguments: argparse.Namespace, earlier: Template | None
) -> tuple[Template, list[str]]:
    features, window, insist = arguments.features, arguments.min_window, arguments.insist
    if earlier and not arguments.sources:
        return earlier.with_features(features), []
    if not media.is_camera(arguments.sources[0]):
        footage = frames_of(arguments.sources, arguments.rotate)
        template = enroll(footage, features, earlier, window, insist=insist)
        return template, template.advice

    from faceaa_fast.desktop.guide import guide

    enrolment = Enrolment(features, earlier, window, insist=insist)
    with closing(media.read_frames(arguments.sources[0], rotate=arguments.rotate)) as frames:
        missed = guide(frames, enrolment, say)
    with naming(arguments.sources[0]):
        template = enrolment.finish()
    return template, [*missed, *template.advice]
