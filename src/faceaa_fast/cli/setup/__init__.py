"""`faceaa setup`: from nothing to a guarded desktop, and back."""

import argparse
import time
from contextlib import closing

from faceaa_fast._base.errors import InputError
from faceaa_fast.cli.setup import camera, owners, removal
from faceaa_fast.cli.setup.asking import agrees, say
from faceaa_fast.cli.signals import hang_up, interrupt, on_signals
from faceaa_fast.desktop import config, control, launch, places, screens
from faceaa_fast.desktop.screens import Showing
from faceaa_fast.embedders.catalogue import MINIFASNET, MOBILEFACENET, known_location


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dry-run", action="store_true", help="print the plan; open no camera, write nothing")
    add("--remove", action="store_true", help="undo it all, asking before deleting a template")
    add("--camera", metavar="SOURCE", help="use this camera, as in camera:1")
    parser.epilog = "Run it again to repair, or to add a look or an owner."


def run(arguments: argparse.Namespace) -> int:
    if arguments.dry_run:
        lines = removal.plan() if arguments.remove else plan(arguments.camera)
        print("\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)))
        return 0
    if arguments.remove:
        removal.remove()
        return 0
    screens.open_screen(config.load().locker).close()  # with no desktop, ask for no face
    was_running, is_wanted = control.is_running(), False
    if was_running:
        say("The guard rests while setup has the camera.")
        launch.stop()
    with on_signals(SIGHUP=hang_up, SIGTERM=interrupt):
        try:
            is_wanted = set_up(arguments.camera)
        finally:  # a setup that is broken off must not leave the desktop unguarded
            if is_wanted or (was_running and places.template_files()):
                print(launch.start()["summary"])
    if not (is_wanted or was_running):
        print("not guarding: `faceaa resume` starts it, until you log out")
        return 1
    say("See also: faceaa status, faceaa pause MINUTES, faceaa why, faceaa setup --remove")
    return 0


def wants_screen_check(settings: config.Config) -> bool:
    return bool(settings.rule["liveness"] and settings.rule["screen"])


def model_plan(name: str) -> str:
    path = known_location(name).network
    return f"use {path}" if path.exists() else f"ask, then download {name} to {path}"


def plan(given: str | None) -> list[str]:
    settings = config.load()
    models = [MOBILEFACENET, *[MINIFASNET] * wants_screen_check(settings)]
    try:
        with closing(screens.open_screen(settings.locker)) as screen:
            locking = f"ask, then lock the screen once, with {screen.locker() or 'logind'}"
    except InputError as error:
        locking = f"lock the screen once; setup would stop at the start, since {error}"
    source = given or (settings.camera if places.settings_file().exists() else None)
    names = ", ".join(path.stem for path in places.template_files())
    return [
        f"try {source or ', '.join(camera.candidates())}, and write {places.settings_file()}",
        "; ".join(map(model_plan, models)),
        f"keep {names}, and offer to add a look or an owner"
        if names
        else f"enrol you into {places.template_file(owners.FIRST_NAME)}",
        f"run a trial of {owners.TRIAL_SECONDS:g} s, which locks nothing",
        locking,
        f"ask, then write {launch.login_place()} and start the guard",
    ]


def set_up(given: str | None) -> bool:
    """Whether the guard is to be started."""
    say("1/6 Camera")
    earlier = config.load().camera if places.settings_file().exists() else None
    config.save_camera(camera.choose(given, earlier))
    settings = config.load()
    say(f"Settings are in {places.settings_file()}.")
    say("\n2/6 Models")
    features = owners.offer_model()
    if wants_screen_check(settings):
        owners.offer_screen_check()
    while True:
        say("\n3/6 Owners")
        owners.enrol_owners(settings, features)
        say("\n4/6 Trial")
        if owners.trial(settings) or not agrees("It would lock you out. Go back and add a look?"):
            break
    say("\n5/6 Lock")
    if agrees("Lock the screen once, to see that it works? Unlock it as usual."):
        try_lock(settings.locker)
    say("\n6/6 Start")
    if launch.starts_at_login() or agrees(f"Guard now, and at login ({launch.login_place()})?"):
        launch.add_to_login()
        return True
    return False


def try_lock(locker: str) -> None:
    with closing(screens.open_screen(locker)) as screen:
        showing = Showing.LOCK if screens.lock_and_confirm(screen) else None
        if showing:
            say("The screen is locked.")
        while showing is Showing.LOCK:
            time.sleep(screens.POLL_SECONDS)
            showing = screen.showing()
    if showing is not Showing.DESKTOP:
        raise InputError(
            "the screen was not seen to lock and unlock; on Linux, name your screen locker as "
            f"`locker` in {places.settings_file()}, and run setup again"
        )
    say("It locked, and saw you unlock.")
