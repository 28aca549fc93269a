"""Making a template from videos, photos and arrays."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.files import StrPath
from faceaa_fast._base.images import as_color, as_gray
from faceaa_fast._core import Face
from faceaa_fast.face.features import BUILTIN, PIXEL_FEATURES, best_installed, models
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW, core_window, frame_time
from faceaa_fast.media import Frame, is_camera, is_photo, read_frames
from faceaa_fast.media.reading import parts_of
from faceaa_fast.template import Template

CAMERA_SECONDS = 8.0  # how long `enroll` listens to a camera, which never ends by itself

# In the order of the FACEAA_ADVICE_ bits.
ADVICE = (
    "The face is dark. Add footage in better light.",
    "The face is small in the picture. Add footage from nearer, or at a higher resolution.",
    "The footage is short. Add a few seconds of video, turning your head a little each way.",
    "The face is under the smallest window. Watch with a lower min_window (--min-window).",
    "Some views were unlike the rest, and were left out.",
    "The face is partly covered, or blurred. Add footage with nothing before it.",
    "{place}: another face is in view too. The larger and more central one was enrolled.",
)


class Enrolment:
    """Collects views of the owner, one frame at a time.

    `features` defaults to those of `add_to`, or else to `mobilefacenet` if it is installed, or
    else to `builtin`. With `insist`, the footage need not resemble `add_to`."""

    def __init__(
        self,
        features: StrPath | None = None,
        add_to: Template | StrPath | None = None,
        min_window: float = DEFAULT_MIN_WINDOW,
        *,
        insist: bool = False,
    ) -> None:
        if isinstance(add_to, str | os.PathLike):
            add_to = Template.load(add_to)
        self._lock = threading.Lock()
        self._features = features or (add_to.features if add_to else best_installed())
        # Raw pixels cannot tell whether the footage shows one person.
        judge = BUILTIN if self._features in PIXEL_FEATURES else self._features
        earlier = add_to.core if add_to else None
        self._core = _core.Enrolment(models(judge), core_window(min_window), earlier)
        if insist:
            self._core.insist()
        self._sources: list[tuple[str, bool]] = []  # the name, and whether it is a photo

    def _source(self, where: str, photo: bool) -> int:
        if photo or self._sources[-1:] != [(where, photo)]:
            self._sources.append((where, photo))
        return len(self._sources) - 1

    def add(self, image: Any, time: float | None = None, where: str = "") -> Face | None:
        """Takes one frame of the video that `where` names, and gives its dominant face."""
        time = frame_time(image, time)
        with self._lock:
            source = self._source(where, False)
            color = as_color(image) if self._core.wants(source, time) else None
            return self._core.add(as_gray(image), color, source, time, False)

    def add_photo(self, image: Any, where: str = "") -> Face | None:
        gray, color = as_gray(image), as_color(image)
        with self._lock:
            return self._core.add(gray, color, self._source(where, True), 0, True)

    def _place(self, source: int, time: float) -> str:
        if source < 0:
            return "the existing template"
        name, photo = self._sources[source]
        return name or "a photo" if photo else f"{name or 'the video'} at {time:.1f} s"

    def finish(self) -> Template:
        """The template, with its advice. Refuses footage of nobody, or of two people."""
        with self._lock:
            core, advice, places = self._core.finish()
        named = [self._place(*place) for place in places]
        if len(places) == 2:
            remedy = "enrol from one, then add the other"
            raise InputError(
                f"{named[0]} and {named[1]} seem to show two different people; a template is for "
                f"one. If both are you, {'add it' if places[0][0] < 0 else remedy} with "
                "`enroll --add --insist` (in Python, insist=True)"
            )
        if core is None and places:
            raise InputError(f"{named[0]}: two people are equally in view")
        if core is None:
            names = list(dict.fromkeys(name for name, _ in self._sources if name))
            listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
            raise InputError(
                f"{listed or 'the footage'}: no usable face found; "
                "it must be upright, near the camera and facing it"
            )
        given = (text for bit, text in enumerate(ADVICE) if advice >> bit & 1)
        sentences = [text.format(place=named[0]) for text in given]
        return Template(core, sentences).with_features(self._features)


def frames_of(part: Path) -> Iterator[Frame]:
    live = is_camera(part)
    for frame in read_frames(part):
        if live and frame.time > CAMERA_SECONDS:
            return
        yield frame


def enroll(
    sources: Any,
    features: StrPath | None = None,
    add_to: Template | StrPath | None = None,
    min_window: float = DEFAULT_MIN_WINDOW,
    *,
    insist: bool = False,
) -> Template:
    """Makes the template of the one person in some footage.

    Parameters
    ----------
    sources : path, ndarray or Frame, or an iterable of them
        Videos, photos, folders, arrays or frames. One good photo is enough to start.
    features : str or path, optional
        By default those of `add_to`, or else "mobilefacenet" if it is installed, or else "builtin".
    add_to : Template or path, optional
        A template of the same person to build on.
    min_window : float or int
        The smallest face of the ordinary search; see `FaceTracker`.
    insist : bool
        Add the footage to `add_to` even if it is not recognised.

    Returns
    -------
    Template

    Raises
    ------
    InputError
        If the footage shows nobody, or two people.

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> enroll([frame for frame, _ in clip("collins", seconds=1, fps=3)], "builtin")
    Template(features='builtin', crop_count=3)
    """
    enrolment = Enrolment(features, add_to, min_window, insist=insist)
    for number, part in enumerate(parts_of(sources), 1):
        if not isinstance(part, Path) and not (isinstance(part, Frame) and part.source):
            enrolment.add_photo(part, f"image {number}")
            continue
        for frame in frames_of(part) if isinstance(part, Path) else [part]:
            where = os.fspath(frame.source)
            if is_photo(where):
                enrolment.add_photo(frame, where)
            else:
                enrolment.add(frame, frame.time, where)
    return enrolment.finish()
