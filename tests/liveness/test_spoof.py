from pathlib import Path

import numpy as np
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast._base.files import BUNDLED
from faceaa_fast.liveness import LDA, SVM, ChiSquare, CompactSVM, LBPTop, LBPTopStream
from faceaa_fast.liveness.spoof import make_spoof_model, settings_pack, spoof_check

RANDOM = np.random.default_rng(0)
MOVING = RANDOM.integers(0, 256, (41, 120, 160), np.uint8)
STILL = MOVING[0] // 2 + RANDOM.integers(0, 4, MOVING.shape, np.uint8)
BOX = (40, 20, 64, 64)


def face(box=BOX, track=1):
    return _core.Face(box, np.zeros((25, 2)), track=track)


def trained(classifier, radii_t=1, frame_rate=30):
    """Takes independent frames for live, and a noisy still for an attack."""
    setting = LBPTop(radii_t, mapping="riu2")
    live, attack = (setting.describe(clip[:, :64, :64]) for clip in (MOVING, STILL))
    classifier.fit(np.vstack([live, attack]), np.repeat([1, 0], len(live)))
    scores = [classifier.decision_function(side) for side in (live, attack)]
    return make_spoof_model(classifier, setting, frame_rate, np.mean(scores), *scores)


def check_with(score, **options):
    return _core.SpoofCheck(settings_pack(trained(ChiSquare(), **options)), score)


def always(value):
    return lambda rows: [value]


def play(check, clip, seconds, fps=30, start=0.0, faces=lambda index: face()):
    return [
        check.update(clip[index % len(clip)], faces(index), start + index / fps)
        for index in range(round(seconds * fps))
    ]


@pytest.mark.parametrize("classifier", [ChiSquare, LDA, SVM, CompactSVM])
def test_a_stored_model_passes_live_frames_and_locks_on_an_attack(classifier, tmp_path):
    fa.save_model(trained(classifier()), tmp_path / "model")
    check = spoof_check(tmp_path / "model")
    verdicts = play(check, MOVING, 3)
    assert verdicts[0] == "undecided" and set(verdicts[30:]) == {"live"}
    assert play(check, STILL, 3, start=3)[-1] == "spoof"
    assert set(play(check, MOVING, 4, start=6)) == {"spoof"}
    check.reset()
    assert play(check, MOVING, 1.5)[-1] == "live"


def test_the_linear_scorer_agrees_with_the_classifier():
    model = trained(LDA())
    model.metadata_["spoof"]["score_scale"] *= 4  # so that evidence is not clipped
    arrays = _core.read_pack(settings_pack(model), "spoof", 1)
    del arrays["linear"]
    alone = _core.SpoofCheck(settings_pack(model))
    called = _core.SpoofCheck(_core.write_pack("spoof", 1, arrays), model.decision_function)
    for check in (alone, called):
        play(check, STILL, 2)
    assert 0.1 < alone.suspicion < 0.9
    assert alone.suspicion == pytest.approx(called.suspicion, rel=1e-3)


@pytest.mark.parametrize(("fps", "step"), [(30, 1), (25, 1), (60, 2), (120, 4)])
def test_the_model_sees_the_vectors_of_the_stream_at_its_own_rate(fps, step, instruction_set):
    def box(index):
        return (-4 + index % 5, 50 + index % 7, 80 + index % 3, 80)

    seen, stream = [], LBPTopStream(radii_t=(1, 2), mapping="riu2")
    check = check_with(lambda rows: seen.append(rows[0]) or [0], radii_t=(1, 2))
    play(check, MOVING, (4 * step + 1) / fps, fps, faces=lambda index: face(box(index)))
    wanted = [stream.push(MOVING[index], box(index)) for index in range(0, 5 * step, step)]
    np.testing.assert_array_equal(seen, wanted[-1:])


@pytest.mark.parametrize("radii_t", [1, 4])
@pytest.mark.parametrize("fps", [24, 30, 45, 60, 240])
def test_an_attack_takes_about_as_long_at_any_rate(fps, radii_t):
    verdicts = play(check_with(always(-1e6), radii_t=radii_t), STILL, 3, fps)
    assert 1.7 < verdicts.index("spoof") / fps < 2.6


@pytest.mark.parametrize(
    ("fps", "faces"),
    [
        (15, lambda index: face()),
        (30, lambda index: None),
        (30, lambda index: face((0, 0, 50, 50))),
        (30, lambda index: face((120, 0, 64, 64))),
        (30, lambda index: face((2**31 - 1, -(2**31), 2**31 - 1, 2**31 - 1))),
        (30, lambda index: face(track=index // 2)),
        (30, lambda index: face((index % 2 * 90, 0, 64, 64))),
    ],
    ids=["slow", "no face", "small", "cut off", "absurd", "new tracks", "jumping"],
)
def test_without_a_sound_window_nothing_is_scored_or_trusted(fps, faces):
    scored = []
    check = check_with(lambda rows: scored.append(rows) or [1e6])
    assert set(play(check, MOVING, 4, fps, faces=faces)) == {"undecided"}
    assert not scored


def test_a_live_verdict_belongs_to_one_track_and_one_moment():
    check = check_with(always(1e6))
    assert play(check, MOVING, 2)[-1] == "live"
    assert check.update(MOVING[0], face(track=2), 2.0) == "undecided"
    assert play(check, MOVING, 2, start=3)[-1] == "live"
    for time in (4.5, np.nan, np.inf, 9.0):
        assert check.update(MOVING[0], face(), time) == "undecided"
    assert play(check, MOVING, 2, start=10)[-1] == "live"
    assert play(check, MOVING, 2, fps=10, start=12)[-1] == "undecided"


def test_losing_the_face_does_not_clear_suspicion():
    def faces(index):
        return face(track=index // 20) if index % 20 < 15 else None

    assert play(check_with(always(-1e6)), STILL, 5, faces=faces)[-1] == "spoof"


def test_skipping_frames_as_advised_decides_alike():
    whole, skipping, used = check_with(always(-1e6)), check_with(always(-1e6)), 0
    for index in range(50):
        whole.update(STILL[0], face(), index / 30)
        if index / 30 >= skipping.next_frame_time:
            skipping.update(STILL[0], face(), index / 30)
            used += 1
    assert used < 25 and skipping.suspicion == whole.suspicion > 0.5


def test_the_frame_size_may_change():
    check = check_with(always(1e6), radii_t=2)
    clip = [np.tile(MOVING[index], (index // 17 + 1,) * 2) for index in range(41)] + [
        MOVING[0]
    ] * 60
    assert play(check, clip, 101 / 30)[-1] == "live"


def test_a_failing_model_raises_and_earns_nothing():
    with pytest.raises(ZeroDivisionError):
        play(check_with(lambda rows: 1 / 0), MOVING, 1)
    with pytest.raises(fa.InputError, match="model failed"):
        play(check_with(always(np.nan)), MOVING, 1)


def test_damaged_settings_are_refused():
    pack = settings_pack(trained(LDA()))
    arrays = _core.read_pack(pack, "spoof", 1)
    changes = [
        {"rule": np.float32([0, 0, 1])},
        {"rule": np.float32([30, 0, 0])},
        {"linear": arrays["linear"][1:]},
        {"lbp": arrays["lbp"][1:]},
        {"lbp": LBPTop().fields()},
        *({"lbp": np.where(np.arange(28) == i, 99, arrays["lbp"])} for i in (0, 4, 9, 10, 11, 12)),
    ]
    for content in [pack[:-9], *(_core.write_pack("spoof", 1, arrays | each) for each in changes)]:
        with pytest.raises(fa.InputError):
            _core.SpoofCheck(content)
    with pytest.raises(fa.InputError, match="not made for each other"):
        _core.SpoofCheck(settings_pack(trained(SVM())))


def test_a_classifier_without_its_settings_is_explained(tmp_path):
    fa.save_model(trained(LDA()), tmp_path / "bare", metadata={})
    with pytest.raises(fa.InputError, match=r"bare: .*frame rate"):
        spoof_check(tmp_path / "bare")
    with pytest.raises(fa.InputError, match="chance"):
        make_spoof_model(LDA(), LBPTop(), 30, 0, [-1], [1])


@pytest.mark.parametrize("radii_t", [(1,), (1, 2)])
@pytest.mark.parametrize("classifier", [ChiSquare, LDA, SVM])
def test_a_classifier_of_plain_lbp_top_vectors_is_a_spoof_model(
    classifier, radii_t, tmp_path, caplog
):
    sides = [fa.lbp_top(clip[:, 20:84, 40:104], radii_t) for clip in (MOVING, STILL)]
    model = classifier().fit(np.vstack(sides), np.repeat([1, 0], len(sides[0])))
    fa.save_model(model, tmp_path / "model")
    check = spoof_check(tmp_path / "model")
    assert f"radii_t={radii_t}" in caplog.text
    assert play(check, MOVING, 2)[-1] == "live"
    assert play(check, STILL, 4, start=2)[-1] == "spoof"


def test_fitting_again_drops_the_old_threshold():
    assert not hasattr(trained(LDA()).fit(np.eye(4), [0, 0, 1, 1]), "metadata_")


def portrait_clips():
    """The demo portraits in turn, and the first of them held still."""
    moving = np.array([frame.gray[:120, :160] for frame in fa.read_frames(BUNDLED / "portraits")])
    return moving, moving[:1]


def test_a_spoof_model_of_the_first_release_still_decides():
    stored = Path(__file__).parents[1] / "stored" / "spoof-version-1.model"
    verdicts = [play(spoof_check(stored), clip, 3)[-1] for clip in portrait_clips()]
    assert verdicts == ["live", "spoof"]
