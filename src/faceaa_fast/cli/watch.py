"""`faceaa watch`: decide on a recording, or guard a camera."""

import argparse
import json
import logging
import signal
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path

from faceaa_fast import media
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import check_writable, exclusively, is_replaceable
from faceaa_fast.cli import options, settings
from faceaa_fast.cli.signals import hang_up, interrupt, on_signals
from faceaa_fast.decision import Decision
from faceaa_fast.desktop.command_words import command_words
from faceaa_fast.desktop.history import History
from faceaa_fast.desktop.lock_command import Guard
from faceaa_fast.desktop.warning import Warner
from faceaa_fast.desktop.watcher import LiveSource, Watcher
from faceaa_fast.media.camera_modes import less_serves
from faceaa_fast.media.reading import STILLS_PER_SECOND, frames_with_progress
from faceaa_fast.session import Session
from faceaa_fast.template import Template

REPORT_MARK = "<figcaption>Trust over time</figcaption>"

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("template", metavar="FILE", help="the owner's template, from `faceaa enroll`")
    add("source", metavar="SOURCE", help=options.SOURCE_HELP)
    add("--json", action="store_true", help="print one JSON object on each change")
    add("--on-lock", metavar="COMMAND", help="run this, without a shell, on a lock or an error")
    add("--on-warn", metavar="COMMAND", help="run this, without a shell, 4 s before a timed lock")
    add("--once", action="store_true", help="exit at the first lock; do not wait for SIGUSR1")
    add("--report", metavar="FILE.html", help="write a timeline of the decisions at the end")
    learning = settings.add_lock_rule(parser, "the template's")
    add(
        "--fps",
        type=options.positive,
        default=STILLS_PER_SECOND,
        help="the rate at which a folder's photos are played (default: %(default)g)",
    )
    options.add_rotate(parser)
    saving = "store the owner's new looks in FILE at the end"
    learning.add_argument("--save-learned", action="store_true", help=saving)
    parser.epilog = "Exits 0 if it ends in `owner`, 1 in any other state, and 2 on bad input."


class Outputs:
    """Acts on each decision: the lock command first, then the line and the history.

    Lines go out on another thread, so that a reader who stops reading cannot hold up a lock."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        command = arguments.on_lock
        self.guard = None if command is None else Guard(command_words(command), self.warn)
        self.warner = Warner(arguments.on_warn, "--on-warn", settings.chosen(arguments), self.warn)
        self.absent_seconds = arguments.absent_seconds
        self.history = History() if arguments.report else None
        self.as_json = arguments.json
        self.last: Decision | None = None
        self._printed: Decision | None = None
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def observe(self, decision: Decision) -> None:
        if self.guard and decision.reason:
            self.guard.lock(decision.reason)
        elif self.guard:
            self.guard.watching(self.absent_seconds)
        self.warner.observe(decision)
        previous, self.last = self.last, decision
        if previous is None or previous.state != decision.state:
            self.print_last()
            if decision.reason and decision.objection:
                self.warn(f"it locked because {decision.objection.cause}")
        if self.history:
            self.history.add(decision)
        if self._writing and self._writing.done():
            self._writing.result()  # raises if the reader has gone

    def warn(self, sentence: str) -> None:
        self._writer.submit(log.warning, "%s", sentence)

    def print_last(self) -> None:
        decision = self.last
        if decision is None or decision is self._printed:
            return
        self._printed = decision
        reason = f": {decision.reason}" if decision.reason else ""
        text = f"{decision.time:9.2f} s  {decision.state}{reason}"
        line = json.dumps(decision.as_dict()) if self.as_json else text
        self._writing = self._writer.submit(print, line, flush=True)

    def close(self) -> None:
        self._writer.shutdown()
        if self._writing:
            self._writing.result()


def run(arguments: argparse.Namespace) -> int:
    signals = on_signals(SIGHUP=hang_up, SIGTERM=interrupt, SIGUSR1=lambda: None)
    with closing(Outputs(arguments)) as outputs, signals, outputs.guard or nullcontext():
        watch(arguments, outputs)
    return 0 if outputs.last and outputs.last.state == "owner" else 1


def watch(arguments: argparse.Namespace, outputs: Outputs) -> None:
    if arguments.report:
        check_report_path(arguments.report)
    if arguments.save_learned and not arguments.liveness:
        raise InputError("--save-learned: looks are learned only while liveness is checked")
    if arguments.save_learned:
        check_writable(arguments.template)
    template = Template.load(arguments.template)
    session = Session(
        template,
        spoof_model=arguments.spoof_model,
        features=arguments.features,
        **settings.chosen(arguments),
    )
    watcher = Watcher(session, outputs.observe, outputs.warn)
    try:
        with on_signals(SIGTERM=watcher.stop, SIGUSR1=watcher.resume):
            feed(watcher, arguments)
    except KeyboardInterrupt:
        finish(arguments, outputs, template, session)
        raise
    finish(arguments, outputs, template, session)


def feed(watcher: Watcher, arguments: argparse.Namespace) -> None:
    # A spoof model needs the size and the rate that it was trained at.
    frugal = less_serves(arguments.min_window) and not arguments.spoof_model
    if live := open_live(arguments.source, arguments.rotate, frugal):
        once = arguments.once or not hasattr(signal, "SIGUSR1")  # nothing could resume it
        with closing(live):
            watcher.follow(live, once=once, lock_at_end=bool(arguments.on_lock))
    else:
        watcher.replay(
            frames_with_progress(arguments.source, "watching", arguments.fps, arguments.rotate)
        )


def finish(
    arguments: argparse.Namespace, outputs: Outputs, template: Template, session: Session
) -> None:
    if outputs.guard:
        outputs.guard.rest()
    outputs.print_last()
    if arguments.save_learned:
        save_learned(arguments.template, template, session)
    if outputs.history and outputs.last:
        from faceaa_fast.reports.timeline import write_timeline

        write_timeline(
            arguments.report, outputs.history.decisions, arguments.source, arguments.threshold
        )


def open_live(source: str, rotate: int, frugal: bool) -> LiveSource | None:
    if media.is_camera(source):
        from faceaa_fast.media.cameras import Camera

        return Camera(source, rotate, frugal=frugal)
    if media.is_stream(source):
        from faceaa_fast.media.streams import Stream

        return Stream(source, rotate)
    return None


def check_report_path(path: str) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report's name must end in .html")
    check_writable(path)
    if not is_replaceable(path, REPORT_MARK):
        raise InputError(f"{path}: exists and is not a report of `watch`, so it is not replaced")


def save_learned(path: str, loaded: Template, session: Session) -> None:
    with exclusively(path):
        if Template.load(path).to_bytes() != loaded.to_bytes():
            log.warning("%s: changed while watching, so the learned looks were not saved", path)
            return
        session.learned_template().with_features(loaded.features).save(path, overwrite=True)
