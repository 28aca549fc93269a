"""The liveness classifiers beside scikit-learn, on simulated histograms."""

import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from bench.machines import twin_machines
from faceaa_fast import save_model
from faceaa_fast.liveness import LDA, SVM, CompactSVM
from testbed.histograms import histograms


def test_svm_scoring(compare, record):
    ours, stock, _ = twin_machines(25_000)
    queries, _ = histograms(1000, seed=1)
    few = ours._scaled(queries[:50])
    difference = abs(ours.decision_function(queries)[:50] - stock.decision_function(few)).max()
    record("SVM scoring, largest difference from scikit-learn", f"{difference:.1e}")
    assert difference <= 1e-3
    compare(
        "SVM scoring, 25,000 x 531, in a batch",
        lambda: ours.decision_function(queries),
        "SVC",
        lambda: stock.decision_function(few),
        target=10,
        items=1000,
        peer_items=50,
        rounds=3,
    )


def test_svm_training(compare):
    X, y = histograms(4000, seed=0)
    compare(
        "SVM training, 4,000 x 531",
        lambda: SVM().fit(X, y),
        "SVC",
        lambda: SVC(gamma="auto").fit(minmax_scale(X, (-1, 1)), y),
        target=2,
        rounds=2,
    )


@pytest.mark.long
def test_compact_svm(record, tmp_path):
    (X, y), (queries, truth) = histograms(16_000, seed=0), histograms(8000, seed=1)
    full = SVM().fit(X, y)
    compact = CompactSVM.from_svm(full, X)
    save_model(compact, tmp_path / "compact")
    size = (tmp_path / "compact").stat().st_size
    ours, whole = (1 - balanced_accuracy_score(truth, m.predict(queries)) for m in (compact, full))
    record(
        "Compact SVM, simulated histograms",
        f"{len(compact.vectors_):,} vectors, {size / 1e6:.2f} MB, HTER {ours:.2%}",
        f"full: {len(full.vectors_):,} vectors, HTER {whole:.2%}",
    )
    assert size <= 2e6 < full.vectors_.nbytes
    assert abs(ours - whole) <= 0.01


def test_lda_training(compare):
    X, y = histograms(20_000, seed=0)
    compare(
        "LDA training, 20,000 x 531",
        lambda: LDA().fit(X, y),
        "LinearDiscriminantAnalysis",
        lambda: LinearDiscriminantAnalysis().fit(X, y),
        target=2,
        rounds=3,
    )
