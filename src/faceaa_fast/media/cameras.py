"""A camera that is drained on a thread of its own, so that a frame is never a stale one."""

import logging
import math
import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from faceaa_fast._base.errors import InputError
from faceaa_fast.media import camera_modes
from faceaa_fast.media.clock import live_seconds
from faceaa_fast.media.frame import Frame, turned
from faceaa_fast.media.paths import CAMERA_PREFIX

REOPEN_SECONDS = 1.0  # a replugged USB camera takes about this long to come back
RELEASE_SECONDS = 1.0  # a driver that takes longer is hung, and is left to its thread
HUNG_SECONDS = 10.0  # as long as OpenCV itself waits for a frame
OPENING_SECONDS = 30.0  # for the first frame; Windows is reported to take from 4 s up
PERMISSION_SECONDS = 30.0  # for a person to answer macOS's question
POLL_SECONDS = 0.1
# At the lowered rate no frame is to spare, so one that comes this much early is still taken.
JITTER_SECONDS = 0.025
TORN_FRAMES = 3  # raw ones of the wrong length, in a row; more mean that the format is another
PERMISSION_SETTINGS = {
    "darwin": "System Settings > Privacy & Security > Camera",
    "win32": "Settings > Privacy & security > Camera",
}

log = logging.getLogger(__name__)


def device_of(source: str) -> int | str:
    if not source.startswith(CAMERA_PREFIX):
        return os.path.abspath(source)  # noqa: PTH100 - a link may point elsewhere after replugging
    number = source.removeprefix(CAMERA_PREFIX).strip()
    if not (number.isdecimal() and len(number) <= 2):  # OpenCV reads hundreds as a backend
        raise InputError(f"{source}: a camera is named by its number from 0 to 99, as in camera:0")
    return int(number)


def open_capture(device: int | str) -> Any:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # or each try to reopen prints three lines
    import cv2

    if (threads := os.environ.get("OPENCV_FOR_THREADS_NUM", "")).isdecimal():
        cv2.setNumThreads(int(threads))  # OpenCV reads it by itself only on Linux
    # Any other backend would read a path as an address or a pipeline.
    return cv2.VideoCapture(device, cv2.CAP_V4L2 if isinstance(device, str) else cv2.CAP_ANY)


def ask_permission(device: int | str, patience_seconds: float) -> None:
    """On macOS, OpenCV can show the system's question only from the main thread, and the opening
    that asks it fails without waiting for the answer."""
    if sys.platform == "darwin" and threading.current_thread() is threading.main_thread():
        for attempt in range(1 + round(patience_seconds / REOPEN_SECONDS)):
            if attempt == 1:
                log.warning("waiting for the camera; allow its use if macOS asks")
            time.sleep(REOPEN_SECONDS if attempt else 0)
            capture = open_capture(device)
            is_permitted = capture.isOpened()
            capture.release()
            if is_permitted:
                return


class Camera:
    """Keeps a camera open, and opens it again whenever it fails.

    `failure` says what is wrong with it now, or is None. A `frugal` one lowers its size and rate to
    what a session needs."""

    ended = False

    def __init__(
        self, source: str, rotate: int = 0, permission_seconds: float = 0, frugal: bool = True
    ) -> None:
        self._frugal = frugal
        self._may_ask = True  # kept over pauses: a mode with no frames costs a whole identity clock
        self.source, self._device, self._rotate = source, device_of(source), rotate
        ask_permission(self._device, permission_seconds)
        self.failure: str | None = None
        self._origin = live_seconds()
        self._request: tuple[float, queue.SimpleQueue[Frame]] | None = None
        self.resume()

    def now(self) -> float:
        return live_seconds() - self._origin

    def next_frame(self, not_before: float, timeout_seconds: float) -> Frame | None:
        """The next frame to be captured from that time on. Earlier ones are never decoded."""
        reply: queue.SimpleQueue[Frame] = queue.SimpleQueue()
        self._request = not_before, reply
        try:
            with suppress(queue.Empty):
                return turned(reply.get(timeout=timeout_seconds), self._rotate)
            return None
        finally:
            self._request = None

    def resume(self) -> None:
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, args=[self._stop], daemon=True)
        self._thread.start()

    def pause(self) -> None:
        """Releases the device, which puts its light out."""
        self._stop.set()
        self._thread.join(RELEASE_SECONDS)

    close = pause

    def _keep_open(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._capture(stop, self._may_ask)
            except camera_modes.ModeError as error:
                log.debug("%s: opened again as it is by default: %s", self.source, error)
                self._may_ask = False
                continue
            except Exception as error:  # whatever a driver raises, the remedy is to reopen
                self.failure = f"{self.source}: {' '.join(str(error).split())}"
            stop.wait(REOPEN_SECONDS)

    def _capture(self, stop: threading.Event, may_ask: bool) -> None:
        capture = open_capture(self._device)
        try:
            if not capture.isOpened():
                settings = PERMISSION_SETTINGS.get(sys.platform)
                raise InputError(
                    "the camera cannot be opened: it is missing, busy or not permitted"
                    + (f" (see {settings})" if settings else "")
                )
            form, early_seconds = self._ask(capture) if may_ask else (None, 0.0)
            is_on_trial, torn = may_ask, 0
            while not stop.is_set():
                if not capture.grab():
                    failure = camera_modes.ModeError if is_on_trial else InputError
                    raise failure("the camera gives no frames: it is unplugged or busy")
                is_on_trial = False
                now, request = self.now(), self._request
                if not (request and now + early_seconds >= request[0] and request[1].empty()):
                    continue
                decoded, image = capture.retrieve()
                if not decoded:  # a torn frame is common on USB, and the next one is whole
                    continue
                try:
                    frame = camera_modes.frame_from(image, form, now, self.source)
                except camera_modes.ModeError:
                    if (torn := torn + 1) > TORN_FRAMES:
                        raise
                else:
                    self.failure, torn = None, 0
                    request[1].put(frame)
        finally:
            capture.release()

    def _ask(self, capture: Any) -> tuple[camera_modes.RawFormat | None, float]:
        """The raw format that will come, if any, and how early a frame may be."""
        try:
            is_slowed = self._frugal and camera_modes.ask_for_less(capture)
            return camera_modes.ask_for_raw(capture), JITTER_SECONDS if is_slowed else 0.0
        except Exception as error:  # the request may be half carried out
            raise camera_modes.ModeError(str(error)) from error


def camera_frames(source: str) -> Iterator[Frame]:
    with closing(Camera(source, permission_seconds=PERMISSION_SECONDS, frugal=False)) as camera:
        patience = OPENING_SECONDS
        while True:
            asked = camera.now()
            while not (frame := camera.next_frame(-math.inf, POLL_SECONDS)):
                if camera.failure:
                    raise InputError(camera.failure)
                if camera.now() - asked > patience:
                    raise InputError(f"{source}: the camera gave no frame for {patience:g} s")
            patience = HUNG_SECONDS
            yield frame
