"""The guard of faceaa_guard.h, called as an app calls it, on a clock of the test's own.

The rendered faces never turn, so each enrolment of one runs out of patience for four poses."""

import ctypes as c
import itertools
import os
import shutil
from functools import cache

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast.export.bundle import write_bundle
from testbed.footage import looped
from testbed.phone_scenes import FPS, SIZE, enrolled, rendered, timed
from testbed.phone_tools import built

LOCKED, STARTING, ENROLLING, WATCHING = range(4)
ARGUMENT, DAMAGED, LIMIT, NO_FACE, TWO_PEOPLE, FILE = 1, 4, 6, 9, 10, 11
STRANGER, ABSENT, CAMERA = 1, 3, 5
POSES_ADVICE = 128
ANN, BOB, NOBODY = "collins", "hopper", None


def structure(*fields):
    return type("Structure", (c.Structure,), {"_fields_": fields})


def whole(*names):
    return [(name, c.c_int32) for name in names]


Stage = structure(
    *whole("mode", "reason", "objection", "status", "pose", "warning", "advice", "guest"),
    ("owner", c.c_char * 128),
    ("text", c.c_char * 256),
)
Owners = structure(*whole("count"), ("names", c.c_char * 128 * 8))
GrayFrame = structure(
    ("samples", c.c_void_p),
    ("stride", c.c_ssize_t),
    *whole("width", "height", "bits", "limited_range", "rotation", "mirrored"),
    ("chroma", c.c_void_p * 4),
)


@cache
def footage(person):
    if person is NOBODY:
        return [np.full(SIZE[::-1], level, np.uint8) for level in (90, 91)]
    return rendered(person, 4, seed=1)


@cache
def template(person):
    return enrolled(timed(rendered(person, 1))).to_bytes()


class App:
    def __init__(self, bundle, folder):
        self.library = c.CDLL(built("native") / "libfaceaa_runner.so")
        self.folder, self.time, self.guard = folder, 0.0, c.c_void_p()
        self.cameras = {}
        paths = os.fsencode(bundle), os.fsencode(folder)
        assert not self.library.faceaa_guard_create(*paths, None, c.byref(self.guard))

    def call(self, name, *arguments):
        return getattr(self.library, f"faceaa_guard_{name}")(self.guard, *arguments)

    def now(self, name, *arguments):
        self.call(name, *arguments, c.c_double(self.time))

    @property
    def stage(self):
        self.call("stage", c.c_double(self.time), c.byref(stage := Stage()))
        return stage

    @property
    def owners(self):
        self.call("owners", c.byref(owners := Owners()))
        return [name.value.decode() for name in owners.names[: owners.count]]

    def keep(self, **people):
        self.folder.mkdir(exist_ok=True)
        for name, person in people.items():
            (self.folder / f"{name}.faceaa").write_bytes(template(person))

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.glob("*")}

    def play(self, person, seconds, every=1, until=LOCKED):
        """The stage after each frame, until the mode is `until`. It ticks five times a second."""
        stages = []
        camera = self.cameras.setdefault(person, iter(looped(footage(person), 300 * FPS)))
        for index, frame in enumerate(itertools.islice(camera, round(seconds * FPS))):
            self.time += 1 / FPS
            if index % 5 == 0:
                self.now("tick")
            if index % every == 0:
                self.now("look", c.byref(GrayFrame(frame.ctypes.data, SIZE[0], *SIZE, 8)))
                stages.append(self.stage)
                if stages[-1].mode == until:
                    break
        return stages

    def enrol(self, name, person, replace=False):
        self.now("enrol", name.encode(), replace)
        return self.play(person, 40, every=15, until=WATCHING)


@pytest.fixture
def start(default_bundle, tmp_path):
    apps = []

    def started(bundle=default_bundle):
        apps.append(App(bundle, tmp_path / "öwners"))
        return apps[-1]

    yield started
    for app in apps:
        app.call("close")


@pytest.fixture
def app(start):
    return start()


def texts(stages):
    return [text.decode() for text, _ in itertools.groupby(stage.text for stage in stages) if text]


def test_a_face_never_unlocks_or_enrols(app):
    assert {stage.mode for stage in app.play(ANN, 2, until=None)} == {LOCKED}
    assert not app.folder.exists()
    app.keep(ann=ANN)
    assert {stage.mode for stage in app.play(ANN, 2, until=None)} == {LOCKED}


def test_the_first_unlock_guides_an_enrolment_and_a_later_process_knows_the_owner(app, start):
    app.now("unlock")
    stages = app.play(ANN, 40, every=5, until=WATCHING)
    assert texts(stages) == fa._core.POSE_TEXTS
    assert stages[-1].mode == WATCHING and stages[-1].advice & POSES_ADVICE
    assert app.owners == ["owner"]
    assert not any(path.stat().st_mode & 0o077 for path in [app.folder, *app.folder.iterdir()])

    later = start()
    later.now("unlock")
    last = later.play(ANN, 3)[-1]
    assert (last.mode, last.owner, last.advice) == (WATCHING, b"owner", 0)
    assert later.play(BOB, 4)[-1].reason == STRANGER


def test_a_filmed_man_who_turns_his_head_takes_every_pose(app, shared_data):
    app.now("unlock")
    stages = []
    for frame in fa.read_frames(shared_data / "webcam/a/capture4.mp4"):
        app.time, gray = frame.time, np.ascontiguousarray(frame.gray)
        height, width = gray.shape
        app.now("tick")
        app.now("look", c.byref(GrayFrame(gray.ctypes.data, width, width, height, 8)))
        stages.append(app.stage)
        if stages[-1].owner or app.time > 30:
            break
    assert texts(stages) == fa._core.POSE_TEXTS
    assert stages[-1].owner == b"owner" and not stages[-1].advice & POSES_ADVICE


def test_whoever_takes_the_phone_as_an_enrolment_ends_is_no_guest(app):
    assert app.enrol("ann", ANN)[-1].mode == WATCHING
    assert app.play(BOB, 4)[-1].reason == STRANGER


def test_whoever_unlocks_is_a_guest_until_the_next_lock(app):
    app.keep(ann=ANN)
    app.now("unlock")
    last = app.play(BOB, 12)[-1]
    assert (last.mode, last.guest, last.owner) == (WATCHING, 1, b"")
    app.now("unlock")
    app.play(ANN, 6)
    assert app.play(BOB, 4)[-1].reason == STRANGER


def test_a_second_owner_is_known_by_name_until_forgotten(app):
    app.keep(zoe=ANN)
    app.enrol("Bö b.2", BOB)
    assert app.owners == ["Bö b.2", "zoe"]
    assert app.play(BOB, 4)[-1].owner.decode() == "Bö b.2"
    assert app.play(ANN, 4)[-1].owner == b"zoe"
    app.call("forget", "Bö b.2".encode())
    assert app.stage.mode == LOCKED and app.owners == ["zoe"]
    app.now("unlock")
    app.play(ANN, 6)
    assert app.play(BOB, 4)[-1].reason == STRANGER


@pytest.mark.parametrize("replace", [False, True])
def test_a_known_name_gains_a_look_that_is_not_recognised_or_starts_again(app, replace):
    app.keep(ann=ANN)
    app.enrol("ann", BOB, replace)
    assert app.play(BOB, 4)[-1].owner == b"ann"
    assert app.play(ANN, 4)[-1].mode == (LOCKED if replace else WATCHING)


def test_an_enrolment_that_fails_or_is_left_changes_nothing(app):
    app.keep(ann=ANN)
    before = app.files()
    app.now("enrol", b"ann", True)
    last = app.play(NOBODY, 10, every=5)[-1]
    assert (last.mode, last.status) == (LOCKED, NO_FACE) and b"no face" in last.text

    app.now("enrol", b"ann", True)
    app.play(BOB, 17, every=15)
    assert app.play(ANN, 23, every=15)[-1].status == TWO_PEOPLE

    app.now("enrol", b"ann", True)
    assert app.play(BOB, 30, every=15)[-1].mode == ENROLLING
    app.call("lock", None)
    assert app.play(BOB, 10, every=15, until=WATCHING)[-1].mode == LOCKED

    assert app.files() == before
    app.now("unlock")
    assert app.play(ANN, 3)[-1].owner == b"ann"


@pytest.mark.parametrize("camera_dies", [False, True])
def test_an_enrolment_that_loses_the_face_neither_saves_nor_unlocks(app, camera_dies):
    app.keep(ann=ANN)
    before = app.files()
    app.now("enrol", b"ann", True)
    assert app.play(ANN, 3, every=5)[-1].mode == ENROLLING
    if camera_dies:
        for _ in range(44):
            app.time += 0.25
            app.now("tick")
    else:
        app.play(NOBODY, 12, every=5)
    assert (app.stage.mode, app.stage.status, app.files()) == (LOCKED, NO_FACE, before)


def test_it_warns_four_seconds_before_a_clock_runs_out_but_never_a_stranger(app):
    app.keep(ann=ANN)
    app.now("unlock")
    app.play(ANN, 6)
    assert texts(app.play(NOBODY, 8)) == ["Look at the camera"]
    assert not app.play(ANN, 2)[-1].warning
    stages = app.play(NOBODY, 11)
    assert stages[-1].reason == ABSENT
    assert sum(stage.warning > 0 for stage in stages) / FPS == pytest.approx(4, abs=0.3)
    app.now("unlock")
    app.play(ANN, 6)
    assert texts(app.play(BOB, 4)) == ["The face was not an owner's"]


@pytest.mark.parametrize("mode", [STARTING, ENROLLING, WATCHING])
def test_a_worker_that_stops_leaves_it_locked_and_cannot_undo_that(app, mode):
    if mode != ENROLLING:
        app.keep(ann=ANN)
    app.now("unlock")
    app.play(ANN, 1, until=mode)
    assert app.stage.mode == mode
    app.time += 10.6
    assert app.stage.mode == LOCKED
    assert app.play(ANN, 1, until=None)[-1].mode == LOCKED


@pytest.mark.parametrize(("people", "outcome"), [({}, (0, NO_FACE)), ({"ann": ANN}, (CAMERA, 0))])
def test_a_camera_that_gives_nothing_locks(app, people, outcome):
    app.keep(**people)
    app.now("unlock")
    for _ in range(44):
        app.time += 0.25
        app.now("tick")
    assert app.stage.mode == LOCKED and (app.stage.reason, app.stage.status) == outcome


def test_a_damaged_template_is_named_and_can_be_replaced(app):
    app.keep(ann=ANN, bob=BOB)
    (app.folder / "bob.faceaa").write_bytes(template(BOB)[:-1])
    app.now("unlock")
    last = app.play(ANN, 1)[-1]
    assert (last.mode, last.status) == (LOCKED, DAMAGED) and last.text.startswith(b"bob: damaged")
    assert app.enrol("bob", BOB, replace=True)[-1].mode == WATCHING


def test_a_folder_that_cannot_be_read_is_not_taken_for_an_empty_one(app):
    app.folder.write_bytes(b"")
    app.now("unlock")
    assert app.play(ANN, 1)[-1].status == FILE


@pytest.mark.parametrize("name", ["", ".hidden", "../ann", "a\nb", "x" * 128])
def test_a_name_that_is_no_file_name_is_refused(app, name):
    app.keep(ann=ANN)
    shutil.copy(app.folder / "ann.faceaa", app.folder.parent)
    app.now("enrol", name.encode(), False)
    assert (app.stage.mode, app.stage.status) == (LOCKED, ARGUMENT)
    app.call("forget", name.encode())
    assert app.stage.status == ARGUMENT and (app.folder.parent / "ann.faceaa").exists()


def test_a_ninth_owner_is_refused_before_the_poses(app):
    app.keep(**dict.fromkeys("abcdefgh", ANN))
    (app.folder / "notes.txt").touch()
    app.now("enrol", b"i", False)
    assert app.play(BOB, 1)[0].status == LIMIT
    app.now("unlock")
    assert app.play(ANN, 3)[-1].owner


def test_a_missing_bundle_shows_at_the_first_tick_and_is_tried_again(start, bundle):
    app = start(bundle.with_name("late"))
    app.now("tick")
    assert app.stage.status == FILE and b"bundle.bin" in app.stage.text
    bundle.rename(bundle.with_name("late"))
    app.now("unlock")
    assert app.play(ANN, 1)[-1].mode == ENROLLING


def test_the_template_of_a_bundle_is_the_first_owner_until_forgotten(start, tmp_path):
    write_bundle(tmp_path / "bundle", template=fa.Template.from_bytes(template(ANN)))
    app = start(tmp_path / "bundle")
    app.now("unlock")
    assert app.play(ANN, 3)[-1].owner == b"owner"
    assert app.owners == ["owner"]
    app.call("forget", b"owner")
    assert app.stage.status == 0

    later = start(tmp_path / "bundle")
    later.now("unlock")
    assert later.play(BOB, 1)[-1].mode == ENROLLING and later.owners == []
