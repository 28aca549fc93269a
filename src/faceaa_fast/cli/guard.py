"""`faceaa guard`: the guard itself, in the foreground. `setup` has it started at login."""

import argparse
import logging
from contextlib import ExitStack, closing, suppress
from functools import partial

from faceaa_fast._base.errors import InputError
from faceaa_fast.cli import explain
from faceaa_fast.cli.signals import hang_up, on_signals
from faceaa_fast.desktop import config, control, places, rescue
from faceaa_fast.desktop.guard import DesktopGuard, Mode
from faceaa_fast.desktop.lock_command import Guard
from faceaa_fast.desktop.screens import Screen, open_screen
from faceaa_fast.media.camera_modes import less_serves
from faceaa_fast.media.cameras import Camera
from faceaa_fast.session import Session
from faceaa_fast.template import Template

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It ends at logout, or on SIGTERM or Ctrl-C. Any other end locks the screen."


def run(_: argparse.Namespace) -> int:
    if not places.settings_file().exists():
        raise InputError("the guard is not set up; run `faceaa setup`")
    with control.only_guard():
        try:
            settings = config.load()
            with closing(open_screen(settings.locker)) as screen:
                guard(settings, screen)
        except (InputError, OSError) as error:  # at login, nobody reads standard error
            with suppress(InputError, OSError), closing(open_screen()) as screen:
                screen.notify(f"Not guarding: {explain(error)}")
            raise
    return 0


def guard(settings: config.Config, screen: Screen) -> None:
    with ExitStack() as stack:
        stack.enter_context(on_signals(SIGHUP=hang_up, SIGUSR1=lambda: None))
        stand_by = stack.enter_context(Guard(rescue.words(settings.locker), log.warning))
        if not (paths := places.template_files()):
            raise InputError(f"{places.owners_folder()}: nobody is enrolled; run `faceaa setup`")
        new_session = partial(Session, list(map(Template.load, paths)))
        server = stack.enter_context(closing(control.Server()))
        frugal = less_serves(settings.rule["min_window"])
        camera = Camera(settings.camera, settings.rotate, frugal=frugal)
        stack.enter_context(closing(camera))
        names = [path.stem for path in paths]
        running = DesktopGuard(new_session, names, camera, screen, settings, log.warning)
        stack.enter_context(on_signals(SIGTERM=running.stop))
        while running.mode is not Mode.STOPPED:
            stand_by.watching(settings.rule["absent_seconds"])
            running.step()
            server.answer(running.handle)
