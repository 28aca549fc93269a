"""Each method against its definition, solved by a general solver."""

import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.linear_model import LassoLars, orthogonal_mp
from sklearn.preprocessing import normalize

from faceaa_fast.recognition import AHISD, CHISD, LMNN, MSSRC, SANP, SRC, Eigenfaces, Fisherfaces
from faceaa_fast.recognition.dfrv import k_svd, matching_pursuit, partition
from tests.recognition.people import NAMES, enrolment, video


@pytest.mark.parametrize("counts", [(30, 30, 15), (10, 10, 5)])
def test_eigenfaces_is_pca_on_balanced_people_without_its_first_three(counts):
    X, y = enrolment(counts)
    pca = PCA(13, svd_solver="full").fit(np.concatenate([X, X[y == "Bo"]]))
    model = Eigenfaces(n_components=10).fit(X, y)
    query = video(1, 4, seed=1)
    distances = cdist(pca.transform(query)[:, 3:], pca.transform(X)[:, 3:], "sqeuclidean")
    nearest = np.transpose([distances[:, y == name].min(axis=1) for name in NAMES[:3]])
    np.testing.assert_allclose(-model.decision_function(query), nearest, rtol=1e-3)


@pytest.mark.parametrize("shrinkage", [0, 0.1])
def test_fisherfaces_solves_the_generalised_eigenproblem_of_balanced_scatters(shrinkage):
    X, y = enrolment()
    people = [X[y == name] for name in NAMES[:5]]
    within = np.mean([np.cov(own.T, bias=True) for own in people], axis=0)
    within += shrinkage * within.trace() / len(within) * np.eye(len(within))
    between = np.cov(np.transpose([own.mean(axis=0) for own in people]), bias=True)
    axes = Fisherfaces(shrinkage=shrinkage).fit(X, y).components_
    ratios = eigh(between, within, eigvals_only=True)[:-5:-1]
    np.testing.assert_allclose(np.diag(axes @ between @ axes.T), ratios, rtol=1e-4)
    np.testing.assert_allclose(axes @ within @ axes.T, np.eye(4), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_lmnn_reaches_the_minimum_of_its_loss(seed):
    random = np.random.default_rng(seed)
    y = np.arange(3).repeat(12)
    X = (1.5 * random.normal(size=(3, 3))[y] + random.normal(size=(36, 3))) * [1, 4, 20]
    same = y[:, None] == y
    targets = np.where(same, cdist(X, X), np.inf).argsort(axis=1)[:, 1:4]

    def loss(mapping):
        distances = cdist(X @ mapping.T, X @ mapping.T, "sqeuclidean")
        pulled = np.take_along_axis(distances, targets, axis=1)
        hinges = np.maximum(1 + pulled[..., None] - distances[:, None], 0) * ~same[:, None]
        return (pulled.sum() + hinges.sum()) / 2

    flat = np.eye(3).ravel()
    for solver in ("BFGS", "Nelder-Mead"):
        general = minimize(lambda f: loss(f.reshape(3, 3) / X.std(axis=0)), flat, method=solver)
        flat = general.x
    assert loss(LMNN().fit(X, y).components_) == pytest.approx(general.fun, rel=1e-3)


@pytest.mark.parametrize("frames", [8, 120])
@pytest.mark.parametrize("alpha", [None, 0.02])
def test_src_codes_and_residuals_are_the_lassos(frames, alpha):
    model = SRC(alpha).fit(*enrolment([frames] * 5))
    atoms, queries = model.atoms_.astype(float), normalize(video(2, 3, seed=1))
    lasso = LassoLars(model.alpha_ / atoms.shape[1], fit_intercept=False)
    general, ours = lasso.fit(atoms.T, queries.T).coef_, model.sparse_code(queries).toarray()

    def objective(codes):
        return np.square(queries - codes @ atoms).sum(1) / 2 + model.alpha_ * abs(codes).sum(1)

    np.testing.assert_allclose(objective(ours), objective(general), rtol=1e-3)
    parts = ours * (np.arange(5).repeat(frames) == np.arange(5)[:, None, None])
    residuals = np.linalg.norm(queries - parts @ atoms, axis=2).T
    np.testing.assert_allclose(-model.decision_function(queries), residuals, atol=1e-4)
    shares = abs(parts).sum(axis=2).max(axis=0) / abs(ours).sum(axis=1)
    np.testing.assert_allclose(model.concentration(queries), (5 * shares - 1) / 4, atol=1e-3)


@pytest.mark.parametrize("method", [SRC, MSSRC])
def test_a_spread_out_code_marks_a_stranger(method):
    model = method(min_concentration=0.7).fit(*enrolment())
    assert model.predict_sets([video(2, 9, seed=1), video(5, 9)]).tolist() == ["Bo", None]


@pytest.mark.parametrize("majority", [151, 160, 290])
def test_src_stops_counting_only_when_the_vote_is_settled(majority):
    model = SRC().fit(*enrolment())
    first, second = video(0, majority, seed=1), video(1, 300 - majority, seed=1)
    assert model.predict_sets([np.r_[first, second], np.r_[second, first]]).tolist() == ["007"] * 2
    scores = model.set_params(certainty=None).decision_function_set(np.r_[first, second])
    assert scores[0] == pytest.approx(
        model.decision_function(np.r_[first, second])[:, 0].mean(), 1e-3
    )


def test_mssrc_is_src_on_the_mean_frame():
    clip = video(3, 12, seed=1)
    mean = normalize(clip).mean(axis=0, keepdims=True)
    np.testing.assert_allclose(
        MSSRC().fit(*enrolment()).decision_function_set(clip),
        SRC().fit(*enrolment()).decision_function(mean)[0],
        atol=1e-4,
    )


def hull(frames, energy):
    pca = PCA(energy, svd_solver="full").fit(frames)
    return pca.mean_, pca.components_


def test_ahisd_is_least_squares_between_truncated_hulls():
    X, y = enrolment()
    clip = video(1, 12, seed=1)
    mean, basis = hull(clip, 0.98)
    scores = AHISD(0.98, max_dimension=64).fit(X, y).decision_function_set(clip)
    for name, score in zip(NAMES, scores, strict=False):
        own_mean, own_basis = hull(X[y == name], 0.98)
        residual = np.linalg.lstsq(np.r_[own_basis, basis].T, own_mean - mean, rcond=None)[1]
        assert -score == pytest.approx(residual[0], rel=1e-6)


def test_ahisd_measures_between_parallel_hulls():
    line = np.outer(np.arange(5.0), [1, 0, 0])
    model = AHISD(max_dimension=1, threshold=-np.inf).fit(line, [0] * 5)
    assert model.decision_function_set(line + np.array([7, 3, 4])) == pytest.approx([-25])


@pytest.mark.parametrize("features", [64, 6, 2])
def test_chisd_is_the_quadratic_programme(features):
    X, y = enrolment((14, 9, 1))
    X, clip = X[:, :features] / 50, video(1, 11, seed=1)[:, :features] / 50
    for name, score in zip(NAMES, CHISD().fit(X, y).decision_function_set(clip), strict=False):
        signed = np.r_[X[y == name], -clip]
        sums = np.array([signed[:, 0] > 0, signed[:, 0] < 0], float)
        general = minimize(
            lambda w, A: (np.square(w @ A).sum(), 2 * A @ (w @ A)),
            (sums / sums.sum(axis=1, keepdims=True)).sum(axis=0),
            (signed,),
            "SLSQP",
            jac=True,
            bounds=[(0, 1)] * len(signed),
            constraints={"type": "eq", "fun": lambda w, sums=sums: sums @ w - 1},
            tol=1e-12,
        )
        assert -score == pytest.approx(general.fun, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("centre", [0, 128])
def test_sanp_reaches_the_minimum_of_its_objective(centre):
    X, Y = (video(0, 12) - centre) / 100, (video(0, 9, seed=1) - centre) / 100
    (x_mean, x_basis), (y_mean, y_basis) = hull(X, 0.9), hull(Y, 0.9)
    free = len(x_basis) + len(y_basis)
    penalties = np.repeat([0.002 * abs(X @ x_mean).max(), 0.002 * abs(Y @ y_mean).max()], [12, 9])

    def misfit(p, q, a, b):
        return np.square(p - q).sum() + 0.01 * np.square(np.r_[p - a @ X, q - b @ Y]).sum()

    def objective(values):
        u, v, plus, minus = np.split(values, [len(x_basis), free, free + 21])
        codes = np.split(plus - minus, [12])
        return misfit(x_mean + u @ x_basis, y_mean + v @ y_basis, *codes) + penalties @ (
            plus + minus
        )

    bounds = [(None, None)] * free + [(0, None)] * 42
    general = minimize(objective, np.zeros(free + 42), method="SLSQP", bounds=bounds, tol=1e-12)
    model = SANP(sparsity=0.1, energy=0.9, max_dimension=64, threshold=-np.inf).fit(X, [0] * 12)
    [ours] = model._nearest_points(model._image_set(Y))
    fit = misfit(*ours.points, *ours.codes)
    assert fit + penalties @ abs(np.concatenate(ours.codes)) == pytest.approx(general.fun, rel=1e-4)
    assert model.decision_function_set(Y) == pytest.approx([-free * fit], rel=1e-5)


def test_dfrv_codes_as_scikit_learns_matching_pursuit():
    random = np.random.default_rng(0)
    atoms, frames = normalize(random.normal(size=(12, 20))), random.normal(size=(30, 20))
    general = orthogonal_mp(atoms.T, frames.T, n_nonzero_coefs=4).T
    np.testing.assert_allclose(matching_pursuit(atoms, frames, 4), general, atol=1e-8)


def test_k_svd_with_one_atom_finds_the_leading_singular_vector():
    frames = normalize(video(0, 40) - 128)
    leading = np.linalg.svd(frames)[2][:1]
    assert subspace_angles(k_svd(frames, 1, 1, 20).T, leading.T) < 1e-4


def test_k_svd_recovers_a_planted_dictionary():
    random = np.random.default_rng(0)
    planted = normalize(random.normal(size=(4, 30)))
    codes = random.permuted(np.array([1, 1, 0, 0]) * random.normal(size=(300, 4)), axis=1)
    atoms = k_svd(normalize(codes @ planted), 4, 2, 20)
    assert abs(planted @ atoms.T).max(axis=1).min() > 0.999


def test_partitions_follow_the_poses():
    poses = np.arange(30) % 3
    frames = np.eye(8)[poses] + 0.05 * np.random.default_rng(0).normal(size=(30, 8))
    assert sorted(poses[rows].tolist() for rows in partition(frames, 3)) == [
        [n] * 10 for n in range(3)
    ]
