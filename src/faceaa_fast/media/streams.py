"""A pipe as a live source: time goes on passing when it stalls."""

import queue
import threading
from contextlib import suppress
from pathlib import Path

from faceaa_fast.media.clock import live_seconds
from faceaa_fast.media.frame import Frame, turned
from faceaa_fast.media.videos import name_of, video_frames

SLACK_SECONDS = 0.5  # a frame may come this late and keep its own timestamp


class Stream:
    """Decodes on a thread of its own. Frames keep their timestamps, but those can neither stop
    the clock nor run slower than it does."""

    failure = None  # a pipe cannot be opened again, so its errors are raised

    def __init__(self, source: str, rotate: int = 0) -> None:
        self.source, self._rotate = name_of(Path(source)), rotate
        self.ended = False
        self._origin = live_seconds() + SLACK_SECONDS
        self._time = self._stamp = 0.0
        self._arrivals: queue.Queue[Frame | Exception | None] = queue.Queue(1)
        threading.Thread(target=self._decode, args=[Path(source)], daemon=True).start()

    def now(self) -> float:
        return max(self._time, live_seconds() - self._origin)

    def next_frame(self, not_before: float, timeout_seconds: float) -> Frame | None:
        """The next frame from that time on. Earlier ones are decoded, but never converted."""
        give_up = live_seconds() + timeout_seconds
        while not self.ended and (left := give_up - live_seconds()) > 0:
            try:
                arrival = self._arrivals.get(timeout=left)
            except queue.Empty:
                break
            if isinstance(arrival, Exception):
                raise arrival
            if arrival is None:
                self.ended = True
            elif self._retime(arrival) >= not_before:
                return turned(arrival, self._rotate)
        return None

    def pause(self) -> None:
        """A pipe is drained even while locked, so that its writer is never held up."""

    resume = close = pause

    def _retime(self, frame: Frame) -> float:
        step, self._stamp = frame.time - self._stamp, frame.time
        frame.time = self._time = max(self._time + step, self.now())
        # A recording piped in at full speed banks no time against a later stall.
        self._origin = min(self._origin, live_seconds() - self._time + SLACK_SECONDS)
        return frame.time

    def _decode(self, path: Path) -> None:
        previous = 0.0
        try:
            for frame in video_frames(path):
                patience, previous = (frame.time - previous) / 2, frame.time
                try:
                    self._arrivals.put(frame, timeout=min(patience, SLACK_SECONDS))
                except queue.Full:  # the reader is slower than the stream: newest frame only
                    with suppress(queue.Empty):
                        self._arrivals.get_nowait()
                    self._arrivals.put(frame)
        except Exception as error:
            self._arrivals.put(error)
        else:
            self._arrivals.put(None)
