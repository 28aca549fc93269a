"""A short rendered clip, and what the desktop makes of it. The C runner's self-test compares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.images import as_gray
from faceaa_fast.decision import REASONS, STATES, Decision
from faceaa_fast.demo.render import clip
from faceaa_fast.face.crops import holistic_pixels, meen_pixels
from faceaa_fast.face.features import Features, models
from faceaa_fast.face.tracker import DEFAULT_MIN_WINDOW
from faceaa_fast.liveness.lbp import LBPTop
from faceaa_fast.session import Session
from faceaa_fast.template import Template

SIZE = (160, 160)  # the face is then just over the smallest that LBP-TOP takes
SCREEN_BOX = (52, 48, 56, 56)


def _values(decision: Decision) -> list[float]:
    box = decision.face.box if decision.face else (0, 0, 0, 0)
    codes = STATES.index(decision.state), REASONS.index(decision.reason)
    return [*codes, *box, decision.evidence or 0, decision.deadline]


def golden_screen(check: _core.ScreenCheck) -> dict[str, NDArray[Any]]:
    """A colour frame, and the screen check's score of a box in it."""
    frame, _ = next(clip("collins", size=SIZE))
    return {
        "screen_frame": frame,
        "screen_place": np.array([*SIZE, *SCREEN_BOX], np.int32),
        "screen_score": np.array([check.score(frame, SCREEN_BOX)], np.float32),
    }


def golden_clip(features: Features) -> dict[str, NDArray[Any]]:
    """One portrait blinks, and the other takes over."""
    footage = [*clip("collins", 1.2, 15, SIZE), *clip("hopper", 3, 2, SIZE, start=1.5)]
    frames = [as_gray(frame) for frame, _ in footage]
    times = np.array([time for _, time in footage], np.float32)

    enrolment = _core.Enrolment(models(features), DEFAULT_MIN_WINDOW, None)
    face = enrolment.add(frames[0], None, 0, 0, True)
    enrolled = enrolment.finish()[0]
    assert face is not None and enrolled is not None
    session = Session(Template(enrolled), features=features, screen=False)
    lbp = LBPTop()
    results = {
        "times": times,
        "landmarks": face.landmarks,
        "vector": enrolled.vectors,
        "holistic": holistic_pixels(frames[0], face.box),
        "meen": meen_pixels(frames[0], face),
        "histogram": lbp.describe(_core.lbp_crops(frames[:3], face.box)),
        "decisions": [_values(d) for d in map(session.update, frames, times.tolist())],
    }
    sideways = np.rot90(np.array(frames), axes=(1, 2))
    return {
        "size": np.array(sideways.shape[:0:-1], np.int32),
        "lbp": lbp.fields(),
        **{name: np.array(values, np.float32) for name, values in results.items()},
        "frames": sideways,
    }
