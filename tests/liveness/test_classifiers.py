import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from faceaa_fast import InputError, save_model
from faceaa_fast.liveness import LDA, SVM, ChiSquare, CompactSVM
from testbed.histograms import histograms

CLASSIFIERS = [ChiSquare, LDA, SVM, CompactSVM]
X, Y = histograms(2000, seed=0, planes=1)
QUERIES, _ = histograms(1000, seed=1, planes=1)


def test_chi_square_is_the_distance_to_the_mean_live_histogram():
    model = ChiSquare().fit([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [1, 1, 0])
    assert model.decision_function([[0.5, 0.5, 0], [1, 0, 0], [0, 0, 1]]) == pytest.approx(
        [0, -(0.25 / 1.5 + 0.5), -2]
    )
    assert model.predict([[1, 0, 0], [0, 0, 1]]).tolist() == [1, 0]
    with pytest.raises(InputError, match="histograms"):
        model.decision_function(np.array([[1.0, -1.0, 0.0]]))


def test_lda_is_scikit_learns_without_the_prior():
    general = LinearDiscriminantAnalysis(solver="lsqr").fit(X[:, 1:].astype(float), Y)
    expected = general.decision_function(QUERIES[:, 1:]) - np.log(Y.mean() / (1 - Y.mean()))
    np.testing.assert_allclose(LDA().fit(X, Y).decision_function(QUERIES), expected, atol=0.01)


def test_lda_with_fewer_samples_than_features_solves_the_same_system():
    few, doubled = slice(None, None, 50), np.tile(np.arange(0, 2000, 50), 2)
    np.testing.assert_allclose(
        LDA(0.01).fit(X[few], Y[few]).weights_,
        LDA(0.01).fit(X[doubled], Y[doubled]).weights_,
        rtol=1e-6,
    )


@pytest.mark.parametrize(
    ("count", "cost", "gamma"),
    [(300, 1, None), (2000, 1, None), (2000, 10, 0.5), (300, 1e-3, None)],
)
def test_svm_scores_as_libsvm(count, cost, gamma):
    general = make_pipeline(MinMaxScaler((-1, 1)), SVC(C=cost, gamma=gamma or "auto", tol=1e-6))
    np.testing.assert_allclose(
        SVM(cost, gamma).fit(X[:count], Y[:count]).decision_function(QUERIES),
        general.fit(X[:count], Y[:count]).decision_function(QUERIES),
        atol=1e-3,
    )


def test_a_compact_svm_fits_its_size_and_decides_as_the_full_one(tmp_path):
    full = SVM().fit(X, Y)
    compact = CompactSVM(max_bytes=24_000).fit(X, Y)
    save_model(compact, tmp_path / "compact")
    assert (tmp_path / "compact").stat().st_size <= 24_000 < full.vectors_.nbytes / 4
    assert np.mean(compact.predict(QUERIES) == full.predict(QUERIES)) >= 0.99
    derived = CompactSVM.from_svm(full, X, max_bytes=24_000)
    np.testing.assert_array_equal(derived.vectors_, compact.vectors_)
    with pytest.raises(InputError, match="cannot hold"):
        CompactSVM.from_svm(full, X, max_bytes=16_000)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_live_scores_higher_even_with_a_bin_that_is_always_empty(classifier):
    model = classifier().fit(np.pad(X[:600], ((0, 0), (0, 1))), Y[:600])
    scores = model.decision_function(np.pad(X[:600], ((0, 0), (0, 1))))
    assert scores[Y[:600] == 1].mean() > scores[Y[:600] == 0].mean()


@pytest.mark.parametrize(
    ("labels", "cause"),
    [([1, 1, 1], "one class"), ([0, 1, 2], "binary"), (["live", "spoof", "spoof"], "1 for live")],
)
def test_labels_that_do_not_say_live_or_attack_are_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        LDA().fit(X[:3], labels)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_passes_the_estimator_checks(classifier):
    excused = {}
    if classifier is ChiSquare:
        reason = "a score is minus a distance, so the boundary is `threshold_` and not 0"
        excused = dict.fromkeys(["check_classifiers_train", "check_classifiers_classes"], reason)
    if issubclass(classifier, SVM):
        reason = "the kernel is float32, and BLAS rounds it by where a row falls in the batch"
        names = ["check_methods_subset_invariance", "check_methods_sample_order_invariance"]
        excused = dict.fromkeys(names, reason)
    check_estimator(classifier(), expected_failed_checks=excused)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_score_does_not_depend_on_the_rest_of_its_batch(classifier):
    model = classifier().fit(X[:200], Y[:200])
    together = model.decision_function(X[:20])
    alone = [model.decision_function(row[None])[0] for row in X[:20]]
    np.testing.assert_allclose(alone, together, rtol=0, atol=1e-5 * np.ptp(together))
