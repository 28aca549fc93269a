"""The recognisers beside scikit-learn and OpenCV. bench/paper_size.py has the large problem."""

import cv2
import numpy as np
import pytest
from sklearn.decomposition import sparse_encode
from sklearn.preprocessing import normalize

from faceaa_fast.recognition import SRC, Eigenfaces, Fisherfaces
from testbed.lamps import lit_faces
from testbed.orl import read_orl

PEOPLE = np.arange(40).repeat(5)


def jittered(photos, copies, random):
    """Simulated video frames: each photo, shifted by up to two pixels, at 21 x 24, with noise."""
    frames = [
        cv2.resize(np.roll(photo, shift, (0, 1)), (21, 24), interpolation=cv2.INTER_AREA)
        for photo in np.concatenate(photos)
        for shift in random.integers(-2, 3, (copies, 2))
    ]
    return random.normal(frames, 2).reshape(len(frames), -1)


def shaken_orl(data, random):
    photos = read_orl(data / "orl")
    enrolled, tested = jittered(photos[:, :5], 6, random), jittered(photos[:, 5:], 2, random)
    return enrolled, PEOPLE.repeat(6), tested, PEOPLE.repeat(2)


def simulated_lamps(data, random):
    enrolled, tested = np.split(lit_faces(data / "face-lab").astype(float), 2, axis=1)
    people = np.arange(len(enrolled)).repeat(enrolled.shape[1])
    return enrolled.reshape(len(people), -1), people, tested.reshape(len(people), -1), people


@pytest.mark.parametrize("faces", [shaken_orl, simulated_lamps])
def test_src(compare, record, shared_data, faces):
    random = np.random.default_rng(0)
    X, y, queries, truth = faces(shared_data, random)
    chosen = random.permutation(len(queries))[:300]
    queries, truth = queries[chosen], truth[chosen]
    model = SRC().fit(X, y)
    atoms, units = normalize(X), normalize(queries)
    labels = []

    def peer():
        codes = sparse_encode(units, atoms, algorithm="lasso_lars", alpha=float(model.alpha_))
        rebuilt = [codes[:, y == person] @ atoms[y == person] for person in np.unique(y)]
        labels[:] = np.linalg.norm(units - rebuilt, axis=2).argmin(axis=0)

    name = f"SRC, {faces.__name__}, {len(X):,} x 504, every one of 300 queries"
    compare(name, lambda: model.predict(queries), "lasso_lars", peer, 10, 300, rounds=2)
    ours, theirs = model.score(queries, truth), np.mean(labels == truth)
    record("SRC, queries named rightly", f"{ours:.1%}", f"lasso_lars: {theirs:.1%}")
    assert ours >= theirs - 0.01


@pytest.mark.skipif(not hasattr(cv2, "face"), reason="needs OpenCV's contrib modules")
@pytest.mark.parametrize("method", [Eigenfaces, Fisherfaces])
@pytest.mark.parametrize("step", ["fit", "predict"])
def test_projections(compare, shared_data, method, step):
    photos = read_orl(shared_data / "orl")
    enrolled, queries = np.concatenate(photos[:, :5]), np.concatenate(photos[:, 5:])
    model = method()
    if method is Eigenfaces:
        peer = cv2.face.EigenFaceRecognizer.create(153)
    else:
        peer = cv2.face.FisherFaceRecognizer.create()
    ours = {
        "fit": lambda: model.fit(enrolled.reshape(200, -1), PEOPLE),
        "predict": lambda: model.predict(queries.reshape(200, -1)),
    }
    theirs = {
        "fit": lambda: peer.train(list(enrolled), PEOPLE),
        "predict": lambda: [peer.predict(query) for query in queries],
    }
    ours["fit"](), theirs["fit"]()
    name = f"{method.__name__} {step}, 200 ORL photos of 92 x 112"
    compare(name, ours[step], "cv2.face", theirs[step], 5, rounds=3)
