"""Records of observations, and their replay by the rule that a session runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceaa_fast import _core
from faceaa_fast._base.errors import InputError
from faceaa_fast._base.images import at_hand, color_maker
from faceaa_fast.decision import VERDICT, Decision, decision_from
from faceaa_fast.face.features import BUILTIN, Features, describer, models
from faceaa_fast.face.tracker import frame_time
from faceaa_fast.settings import DEFAULTS, core_settings
from faceaa_fast.template import Template


class View(IntEnum):
    """What one moment showed."""

    NOTHING = 0  # a tick, or a frame that is unusable or unlit
    UNTIMED = 1  # a frame whose timestamp runs backwards, or is no number
    REPEATED = 2
    EMPTY = 3
    FACE = 4


class Spoof(IntEnum):
    """A spoof model's verdict. It is LIVE where there is no such model."""

    UNDECIDED = 0
    LIVE = 1
    ATTACK = 2


# csrc/lock/observation.h describes the fields. `vector` is a row of the record's vectors, or -1.
OBSERVATION = np.dtype(
    [
        ("time", "f8"),
        ("view", "i4"),
        *((name, "f4") for name in ("likeness", "quality", "distant_size")),
        ("signs", "u4"),
        *((name, "i4") for name in ("spoof", "lacks_frames")),
        *((name, "f4") for name in ("color_levels", "screen_score")),
        ("vector", "i4"),
    ]
)


class Enrolled(NamedTuple):
    """All that the lock uses of a template. It holds no picture."""

    vectors: NDArray[np.float32]
    face_size: float

    @classmethod
    def of(cls, template: Template, features: Features) -> "Enrolled":
        return cls(*_core.enrolled_of(template.core, models(features)))


Owners = Template | Sequence[Template | Enrolled]


@dataclass(frozen=True)
class Record:
    """All that the lock saw of some footage. It holds vectors of faces, and no picture.

    Make one with `observe`, or with ``Session(template, record=True)``.

    Attributes
    ----------
    observations : ndarray of OBSERVATION, shape (moments,)
        One for each frame or tick.
    vectors : ndarray of float32, shape (faces described, dimension)
    features : str, path or None
        The features of the vectors. With None, each is one value: the evidence itself.
    """

    observations: NDArray[Any]
    vectors: NDArray[np.float32]
    features: Features | None

    @classmethod
    def of(cls, values: Sequence[tuple[Any, ...]], features: Features) -> "Record":
        """From the extension's tuples, which end in the bytes of a vector or in None."""
        observations = np.array([(*row[:-1], -1) for row in values], OBSERVATION)
        described = [place for place, row in enumerate(values) if row[-1]]
        observations["vector"][described] = range(len(described))
        vectors = np.frombuffer(b"".join(values[place][-1] for place in described), np.float32)
        return cls(observations, vectors.reshape(-1, describer(features).dimension), features)

    def __getitem__(self, chosen: Any) -> "Record":
        """The observations that a slice or a mask chooses."""
        return replace(self, observations=self.observations[chosen])

    def delayed(self, seconds: float) -> "Record":
        """Gives the same record, with this much added to each time."""
        observations = self.observations.copy()
        observations["time"] += seconds
        return replace(self, observations=observations)

    def looped(self, period_seconds: float, seconds: float) -> "Record":
        """Gives the record again every `period_seconds`, on one track, until the time `seconds`."""
        starts = period_seconds * np.arange(seconds // period_seconds + 1)
        observations = np.tile(self.observations, starts.size)
        observations["time"] += starts.repeat(self.observations.size)
        observations["likeness"][self.observations.size :: max(self.observations.size, 1)] = 1
        return replace(self, observations=observations[observations["time"] <= seconds])

    def cut_to(self, later: "Record") -> "Record":
        """Gives this record and then a later one, as if the tracker had not noticed the cut."""
        added = later.observations.copy()
        added["likeness"][:1] = 1
        described = added["vector"] >= 0
        vectors = np.concatenate([self.vectors, later.vectors[added["vector"][described]]])
        added["vector"][described] = range(len(self.vectors), len(vectors))
        return Record(np.concatenate([self.observations, added]), vectors, self.features)

    def verdicts(
        self,
        templates: Owners = (),
        *,
        until_lock: bool = False,
        vouched: bool = False,
        **settings: Any,
    ) -> NDArray[Any]:
        """Does what `replay` does, but gives one array of `decision.VERDICT`, which is faster."""
        chosen = None if self.features is None else describer(self.features)
        owners = [
            Enrolled.of(owner, self.features or owner.features)
            if isinstance(owner, Template)
            else owner
            for owner in ([templates] if isinstance(templates, Template) else templates)
        ]
        if chosen and not owners:
            raise InputError("a record of faces needs a template to be replayed for")
        rows, verdicts = np.ascontiguousarray(self.observations), np.empty(len(self), VERDICT)
        rule = core_settings(**settings)
        count = _core.replay(
            chosen, owners, rule, vouched, rows, self.vectors, verdicts, until_lock
        )
        return verdicts[:count]

    def __len__(self) -> int:
        return len(self.observations)

    def replay(self, templates: Owners = (), **options: Any) -> list[Decision]:
        """Runs the lock on this record, as a new session would.

        Parameters
        ----------
        templates : Template or list of Template
            The owners. A record of bare evidence needs none.
        **options
            A session's settings, such as `threshold` and `liveness`. With ``vouched=True`` it
            starts as after ``reset(vouched=True)``. With ``until_lock=True`` it stops at a lock.

        Returns
        -------
        list of Decision
            One for each observation. They have no `face`, no `others`, and nothing of a spoof
            model but its verdicts.

        Examples
        --------
        >>> import faceaa_fast as fa
        >>> from faceaa_fast.demo.render import clip
        >>> template = fa.enroll([frame for frame, _ in clip("collins", 0.1)])
        >>> record = observe(clip("hopper", seconds=3, fps=5))
        >>> record.replay(template, liveness=False)[-1].reason
        'stranger'
        >>> record.replay(template, liveness=False, threshold=-100)[-1].state
        'owner'
        """
        verdicts = self.verdicts(templates, **options).tolist()
        return [decision_from((*verdict, None, 0)) for verdict in verdicts]


def observe(
    frames: Iterable[Any], features: Features = BUILTIN, min_window: float = DEFAULTS["min_window"]
) -> Record:
    """Records footage once, for any owner and any threshold.

    A face is described whenever any session could have described it. So a replay gives exactly the
    decisions of a session that is shown all of these frames, with ``liveness=False``.

    Parameters
    ----------
    frames : iterable of Frame, or of (array, time)
    features : str or path
    min_window : float or int
        As for `Session`.

    Returns
    -------
    Record

    Examples
    --------
    >>> from faceaa_fast.demo.render import clip
    >>> len(observe(clip("collins", seconds=1, fps=10)))
    10
    """
    observer = _core.Observer(
        models(features), core_settings(min_window=min_window, liveness=False)
    )
    values = []
    for frame in frames:
        image, time = frame if isinstance(frame, tuple) else (frame, frame_time(frame, None))
        values.append(observer.observe(at_hand(image), color_maker(image), time))
    return Record.of(values, features)


def scored(records: Sequence[Record], owners: Sequence[Enrolled]) -> list[list[Record]]:
    """Turns records of one kind of features into bare evidence, by owner and then by record.

    Those replay many times faster. With liveness off and nobody vouched for, they decide alike."""
    features = records[0].features
    if features is None:
        raise InputError("these records hold bare evidence already")
    vectors = np.concatenate([record.vectors for record in records])
    table = _core.evidence_table(describer(features), [owner.vectors for owner in owners], vectors)
    ends = np.cumsum([len(record.vectors) for record in records])[:-1]
    return [
        [
            Record(record.observations, evidence[:, None], None)
            for record, evidence in zip(records, np.split(row, ends), strict=True)
        ]
        for row in table
    ]
