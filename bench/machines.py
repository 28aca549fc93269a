"""Support vector machines of a given size, ours and scikit-learn's, without the wait for training.

Scoring takes the same time whatever the weights are, so these are set and not learned."""

import numpy as np
from sklearn.svm import SVC

from faceaa_fast.liveness import SVM
from testbed.histograms import histograms


def twin_machines(count):
    """Two forms of one machine with `count` vectors of 531 features, and those vectors.

    The SVC takes features that our machine's `_scaled` has scaled."""
    X, live = histograms(count, seed=0)
    ours = SVM().fit(X[:200], live[:200])
    vectors = ours._scaled(X)
    weights = np.random.default_rng(0).permutation(np.resize([1.0, -1.0], count))
    ours._keep(vectors, weights, 0.0)
    stock = SVC(gamma=0.5).fit(vectors[:200], live[:200])
    by_class = np.argsort(weights)
    stock.support_ = by_class.astype(np.int32)
    stock.support_vectors_ = vectors[by_class].astype(float)
    stock._n_support = np.int32([count // 2, count // 2])
    stock.dual_coef_, stock._dual_coef_ = weights[None, by_class], -weights[None, by_class]
    stock.intercept_ = stock._intercept_ = np.zeros(1)
    return ours, stock, X
