import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

from faceaa_fast._base.errors import InputError
from faceaa_fast.evaluation import metrics

tied_scores = st.lists(st.sampled_from([-np.inf, *range(-4, 5)]), min_size=1, max_size=25)


def test_a_score_at_the_threshold_is_accepted():
    assert metrics.error_rates([1, 2], [0, 0, 0, 1], 1) == (0.25, 0, 0.125)


@given(tied_scores, tied_scores)
def test_equal_error_is_the_best_of_all_thresholds(genuine, impostor):
    every = [metrics.error_rates(genuine, impostor, t) for t in [*genuine, *impostor, np.inf]]
    best = min(every, key=lambda rates: (round(abs(rates.far - rates.frr), 12), rates.hter))
    rate, threshold = metrics.equal_error(genuine, impostor)
    assert rate == pytest.approx(best.hter)
    assert metrics.error_rates(genuine, impostor, threshold).hter == pytest.approx(rate)


def test_the_threshold_lies_midway_between_separate_classes():
    assert metrics.equal_error([5, 6], [0, 1]) == (0, 3)


def test_curve_and_area_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    genuine, impostor = random.normal(1, 1, 200).round(1), random.normal(0, 1, 300).round(1)
    truth, scores = np.arange(500) < 200, np.r_[genuine, impostor]
    far, accepted, _ = roc_curve(truth, scores, drop_intermediate=False)
    curve = metrics.error_curve(genuine, impostor)
    np.testing.assert_allclose([curve.far[::-1], 1 - curve.frr[::-1]], [far, accepted], atol=1e-12)
    assert metrics.area_under_roc(genuine, impostor) == pytest.approx(roc_auc_score(truth, scores))
    thinned = metrics.error_curve(genuine, impostor, points=40)
    assert len(thinned.far) <= 41
    assert (thinned.far[0], thinned.far[-1]) == (1, 0)


@pytest.mark.parametrize(("far", "accepted"), [(0, 0), (0.29, 29), (0.295, 29), (1, 100)])
def test_threshold_at_far_accepts_no_more_than_asked(far, accepted):
    impostor = np.arange(100.0)
    assert (impostor >= metrics.threshold_at_far(impostor, far)).sum() == accepted


def test_ties_count_against_a_rank():
    assert metrics.cmc(
        metrics.ranks([[3, 1, 2], [1, 1, 0], [0, 0, 0]], [0, 0, 2]), 3
    ) == pytest.approx([1 / 3, 2 / 3, 1])


@pytest.mark.parametrize("genuine", [[], [np.nan]])
def test_missing_scores_are_refused(genuine):
    with pytest.raises(InputError, match="genuine"):
        metrics.equal_error(genuine, [0])


def test_more_samples_of_the_same_people_do_not_narrow_an_interval():
    hits, people = np.arange(20) % 2, np.arange(20)
    interval = metrics.ratio_interval(hits, people)
    assert interval == pytest.approx((0.28, 0.72), abs=0.04)
    assert metrics.ratio_interval(hits.repeat(50), people.repeat(50)) == interval
    assert np.isnan(metrics.ratio_interval([0, 1], ["a", "a"])).all()


def test_intervals_match_resampling_done_the_slow_way():
    random = np.random.default_rng(1)
    people = np.arange(12).repeat(15)
    genuine, impostor = random.normal(1.5 + people / 10), random.normal(0, 1, people.size)
    slow = []
    for draw in metrics.resample_people(people)[1].astype(int):
        kept = genuine.repeat(draw[people]), impostor.repeat(draw[people])
        hter = metrics.error_rates(*kept, 1).hter
        slow.append([metrics.equal_error(*kept).rate, hter, metrics.centile(kept[0], 0.95)])
    fast = [
        metrics.equal_error_interval(genuine, impostor, people, people),
        metrics.hter_interval(genuine, impostor, people, people, 1),
        metrics.centile_interval(genuine, people, 0.95),
    ]
    expected = np.quantile(slow, [0.025, 0.975], axis=0, method="inverted_cdf").T
    np.testing.assert_allclose(fast, expected, atol=0.004)
