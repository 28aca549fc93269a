import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from faceaa_fast import InputError
from faceaa_fast.recognition import CHISD, LMNN, METHODS, SANP, SRC, Eigenfaces, Fisherfaces
from faceaa_fast.recognition.base import vote
from testbed.orl import read_orl
from tests.recognition.people import FEATURES, NAMES, enrolment, video

CLIPS = [video(person, 9 + 10 * person, seed=1) for person in range(5)]
TWO_COLUMNS = "two people get a column of scores each, where scikit-learn expects one in all"


@pytest.fixture(params=METHODS.values(), scope="module")
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(method):
    return method().fit(*enrolment())


def test_names_photos_and_clips_of_raw_pixels(model):
    assert model.predict_sets(iter(CLIPS)).tolist() == NAMES[:5].tolist()
    assert model.predict_set(CLIPS[4].astype(np.uint8)) == "Zoë"
    assert (model.predict(CLIPS[1]) == "Ana").all()


@pytest.mark.parametrize("centre", [0, 128])
def test_defaults_also_suit_unit_vectors(method, centre):
    def unit(X):
        return (X - centre) / np.linalg.norm(X - centre, axis=1, keepdims=True)

    X, y = enrolment()
    assert method().fit(unit(X), y).predict_sets(map(unit, CLIPS)).tolist() == NAMES[:5].tolist()


def test_many_clips_score_as_each_does_alone(model):
    together = model.decision_function_sets(CLIPS)
    alone = [model.decision_function_set(clip) for clip in CLIPS]
    np.testing.assert_allclose(together, alone, atol=2e-3 * np.ptp(together))
    assert model.decision_function_sets([]).shape == (0, 5)


def test_a_photo_scores_as_a_clip_of_one_frame(model):
    photos = model.decision_function(CLIPS[0])
    clips = model.decision_function_sets(CLIPS[0][:, None])
    np.testing.assert_allclose(photos, clips, atol=2e-3 * np.ptp(photos))


def test_threads_change_neither_scores_nor_the_blas_limit(model):
    with threadpool_limits(1):
        serial = model.decision_function_sets(CLIPS * 4)
    with threadpool_limits(2):
        before = threadpool_info()
        np.testing.assert_allclose(model.decision_function_sets(CLIPS * 4), serial, rtol=1e-3)
        assert threadpool_info() == before


def test_a_threshold_rejects_the_stranger_and_no_one_else(method):
    model, stranger = method().fit(*enrolment()), video(5, 20)
    assert model.predict_set(stranger) in NAMES[:5]
    weakest = model.decision_function_sets(CLIPS).max(axis=1).min()
    model.set_params(threshold=1.1 * weakest)
    assert model.predict_sets([*CLIPS, stranger]).tolist() == [*NAMES[:5], None]


@pytest.mark.parametrize(
    ("labels", "stranger"), [([3, 4], -1), ([3, 4], "nobody"), (["a", "b"], "nobody")]
)
def test_strangers_get_the_chosen_label_and_people_keep_theirs(labels, stranger):
    model = CHISD(threshold=-1, stranger_label=stranger).fit([[0, 0], [5, 5]], labels)
    assert model.predict([[5, 5], [50, 0]]).tolist() == [labels[1], stranger]
    with pytest.raises(InputError, match="enrolled"):
        model.set_params(stranger_label=labels[0]).predict([[0, 0]])


def test_the_majority_wins_over_the_mean_score():
    scores = vote(np.array([[-1, -2, -90], [-1, -2, -90], [-70, -2, -90.0]]))
    assert scores.argmax() == scores.astype(np.float32).argmax() == 0
    assert scores[[0, 2]].tolist() == [-24, -90]
    assert vote(np.array([[-3, -4], [-9, -1.0]])).argmax() == 1


def test_one_photo_each_and_frozen_clips_work(method):
    photos = np.array([video(person, 1)[0] for person in range(5)])
    for copies in (1, 6):
        model = method().fit(photos.repeat(copies, axis=0), NAMES[:5].repeat(copies))
        assert model.predict_set(np.tile(photos[2], (7, 1))) == "Bo"


def test_a_black_frame_scores_below_a_known_face(model):
    black = np.zeros((4, FEATURES))
    assert model.decision_function_set(black).max() < model.decision_function_set(CLIPS[0]).max()


def test_one_person_is_refused_unless_strangers_can_be_rejected(method):
    with pytest.raises(InputError, match="two people"):
        method().fit(video(0, 30), ["me"] * 30)
    if method not in (Fisherfaces, LMNN):
        model = method(threshold=-1).fit(video(0, 30), ["me"] * 30)
        scores = model.decision_function_sets(CLIPS[:2])
        assert scores[0, 0] > scores[1, 0]


@pytest.mark.parametrize(
    "clip",
    [np.empty((0, FEATURES)), np.ones((3, 5)), np.ones(FEATURES)]
    + [np.full((2, FEATURES), value) for value in (np.nan, np.inf, 1e30)],
)
def test_a_bad_clip_is_refused_in_one_line(model, clip):
    with pytest.raises(InputError) as refusal:
        model.predict_set(clip)
    assert "\n" not in str(refusal.value)


def test_bad_settings_and_unfitted_models_are_refused():
    for model in (SRC(alpha=-1), Eigenfaces(n_components=2.5), SANP(threshold=np.nan)):
        with pytest.raises(InputError, match="must be a"):
            model.fit(*enrolment())
    for score in (SRC().decision_function_sets, CHISD().decision_function_sets):
        with pytest.raises(NotFittedError):
            score([])


@pytest.mark.parametrize("quadratic", [CHISD, SANP])
def test_sets_too_long_for_a_gram_matrix_are_refused(quadratic):
    with pytest.raises(InputError, match="too many frames"):
        quadratic().fit(np.arange(10_002.0).reshape(-1, 1), np.arange(2).repeat(5001))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_the_estimator_checks(method):
    excused = dict.fromkeys(["check_classifiers_train", "check_classifiers_classes"], TWO_COLUMNS)
    check_estimator(method(), expected_failed_checks=excused)


def test_nine_in_ten_orl_sets_are_named(method, shared_data):
    photos = read_orl(shared_data / "orl", (20, 20)).reshape(40, 10, -1)
    model = method().fit(np.concatenate(photos[:, :5]), np.arange(40).repeat(5))
    assert np.mean(model.predict_sets(photos[:, 5:]) == np.arange(40)) >= 0.9
