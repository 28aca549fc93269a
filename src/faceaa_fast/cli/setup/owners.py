"""The model, the owners' templates, and a trial of them."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from faceaa_fast import _core, media
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import exclusively
from faceaa_fast.cli.setup.asking import agrees, answer, choice, say
from faceaa_fast.decision import Decision
from faceaa_fast.desktop import places
from faceaa_fast.desktop.config import Config
from faceaa_fast.desktop.guide import guide
from faceaa_fast.desktop.preview import Preview
from faceaa_fast.desktop.warning import advice_for
from faceaa_fast.embedders.catalogue import MINIFASNET, MOBILEFACENET
from faceaa_fast.enrolment import Enrolment
from faceaa_fast.face.features import BUILTIN, describer
from faceaa_fast.liveness.screen import installed_check
from faceaa_fast.session import Session
from faceaa_fast.template import Template

FIRST_NAME = "me"
NAME = re.compile(r"\w[\w -]{0,39}")  # it names a file, on every system
TRIAL_SECONDS = 20.0  # long enough to be verified, and then to see the identity clock run out
STATE_WORDS = {"absent": "No face is in view.", "unsure": "Not sure yet: look here, and blink."}


def pulled_if_agreed(name: str) -> bool:
    if not agrees(f"Download {name} from its maker's page on GitHub?"):
        return False
    from faceaa_fast.embedders.install import pull_model

    try:
        pull_model(name)
    except (InputError, OSError) as error:
        say(str(error))
        return False
    return True


def offer_model() -> str:
    """Gives the features to enrol with."""
    with suppress(InputError, OSError):
        describer(MOBILEFACENET)
        say(f"{MOBILEFACENET} is installed.")
        return MOBILEFACENET
    say(f"{MOBILEFACENET}, by Espressif (MIT), tells faces apart better than the built-in model.")
    if pulled_if_agreed(MOBILEFACENET):
        return MOBILEFACENET
    say("Using the built-in model.")
    return BUILTIN


def offer_screen_check() -> None:
    with suppress(InputError, OSError):
        if installed_check():
            say(f"{MINIFASNET} is installed.")
            return
    say(f"{MINIFASNET}, by Minivision (Apache-2.0), stops prints and some replayed videos.")
    if not pulled_if_agreed(MINIFASNET):
        say("Without it, a replayed video of you passes.")


def repair(features: str) -> None:
    """Moves each template to the better model, or off a missing one. It keeps their crops."""
    for path in places.template_files():
        try:
            template = Template.load(path)
        except InputError as error:
            say(str(error))
            if not agrees(f"Delete it, so that {path.stem} can enrol again?", default=False):
                raise
            path.unlink()
            continue
        if template.features != features and template.features in (BUILTIN, MOBILEFACENET):
            with exclusively(path):
                Template.load(path).with_features(features).save(path, overwrite=True)
            say(f"Moved {path.stem} to {features}.")


@contextmanager
def previewed(settings: Config) -> Iterator[tuple[Preview, Iterator[media.Frame]]]:
    frames = media.read_frames(settings.camera, rotate=settings.rotate)
    with closing(frames), Preview(sys.stderr) as preview:
        yield preview, preview.showing(frames)


def enrol(path: Path, settings: Config, features: str) -> None:
    """A look is added because it was not recognised, so it need not resemble the template."""
    earlier = Template.load(path) if path.exists() else None
    while True:
        window = settings.rule["min_window"]
        enrolment = Enrolment(None if earlier else features, earlier, window, insist=bool(earlier))
        with previewed(settings) as (preview, frames):
            missed = guide(frames, enrolment, preview.say)
        try:
            template = enrolment.finish()
            break
        except InputError as error:
            say(str(error))
            if not agrees("Try again?"):
                raise InputError("nobody was enrolled") from error
    with exclusively(places.made(path)):
        template.save(path, overwrite=bool(earlier))
    say(f"Enrolled {path.stem}, with {template.crop_count} pictures of the face, in {path}.")
    if missed:
        say("Not every pose was seen. Run `faceaa setup` again if it locks when you turn.")
    for sentence in template.advice:
        say(sentence)


def new_path() -> Path:
    taken = {path.stem.casefold() for path in places.template_files()}
    while not NAME.fullmatch(name := answer("Their name?")) or name.casefold() in taken:
        say("Give a new name, of up to 40 letters, digits, spaces and hyphens.")
    return places.template_file(name)


def enrol_owners(settings: Config, features: str) -> None:
    repair(features)
    if not places.template_files():
        say("The pictures stay on this machine. Only you should be in view.")
        answer("Press Enter to start.")
        enrol(places.template_file(FIRST_NAME), settings, features)
    while True:
        paths = places.template_files()
        choices = ["go on", *(f"add a look of {path.stem}" for path in paths)]
        choices += ["add another owner"] * (len(paths) < _core.MAX_OWNERS)
        if not (place := choice("What next?", choices)):
            return
        enrol(paths[place - 1] if place <= len(paths) else new_path(), settings, features)


def caption(decision: Decision, names: list[str], warnings: _core.Warnings) -> str:
    if advice := advice_for(decision, warnings):
        return f"It would warn now: {advice.lower()}."
    if decision.person is not None:
        return f"Recognised: {names[decision.person]}. Try leaving, or covering the camera."
    return STATE_WORDS[decision.state]


def trial(settings: Config) -> bool:
    """Whether an owner was verified. It ends where the guard would have locked."""
    paths = places.template_files()
    names, seen = [path.stem for path in paths], set()
    session = Session(list(map(Template.load, paths)), **settings.rule)
    warnings = _core.Warnings(settings.rule)
    say(f"For {TRIAL_SECONDS:g} s it only shows what it would do. Nothing locks.")
    with previewed(settings) as (preview, frames):
        start = None
        for frame in frames:
            start = frame.time if start is None else start
            decision = session.update(frame, frame.time)
            if decision.reason or frame.time - start >= TRIAL_SECONDS:
                break
            seen |= set() if decision.person is None else {names[decision.person]}
            preview.say(caption(decision, names, warnings))
    ending = f"locked ({decision.reason})" if decision.reason else "left the screen unlocked"
    say(f"It recognised {' and '.join(sorted(seen)) or 'nobody'}, and would have {ending}.")
    if decision.reason and decision.objection:
        say(f"That is because {decision.objection.cause}.")
        say(f"If that was wrong, set screen = false in {places.settings_file()}.")
    return bool(seen)
