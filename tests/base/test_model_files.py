import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.svm import SVC

from faceaa_fast import InputError, load_model, save_model
from faceaa_fast.liveness import LDA, SVM, ChiSquare, CompactSVM
from faceaa_fast.recognition import CHISD, METHODS, Eigenfaces
from tests.recognition.people import enrolment, video

FIRST_RELEASE = Path(__file__).parents[1] / "stored" / "eigenfaces-version-1.model"


@pytest.mark.parametrize("kind", [*METHODS.values(), ChiSquare, LDA, SVM, CompactSVM])
def test_a_model_comes_back_exactly(kind, tmp_path):
    model = kind().fit(*enrolment((20, 12)))
    save_model(model, tmp_path / "model", {"fps": np.float32(25), "who": ["Zoë"]})
    loaded = load_model(tmp_path / "model")
    queries = video(0, 5, seed=1)
    assert type(loaded) is kind
    assert loaded.get_params() == model.get_params()
    assert loaded.metadata_ == {"fps": 25, "who": ["Zoë"]}
    np.testing.assert_array_equal(
        loaded.decision_function(queries), model.decision_function(queries)
    )
    save_model(loaded, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()


@pytest.mark.parametrize(
    "labels", [["007", "Zoë"], np.array(["a", "b"], object), [True, False], [2**60, 1], [1.0, 2.0]]
)
def test_labels_and_the_threshold_keep_their_types(labels, tmp_path):
    model = CHISD(threshold=np.float32(-1)).fit(np.eye(2), labels)
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.classes_.dtype == model.classes_.dtype
    assert loaded.predict([[1, 0], [0, 1], [9, 9]]).tolist() == [*labels, None]


def test_a_file_of_the_first_release_opens():
    model = load_model(FIRST_RELEASE)
    assert model.metadata_ == {"features": "holistic"}
    np.testing.assert_allclose(
        model.decision_function([[1, 0], [4, 4]]), [[0, -25], [-25, -1]], atol=1e-4
    )
    assert model.predict([[4, 4]]).tolist() == ["Zoë"]


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path, model = tmp_path / "model", load_model(FIRST_RELEASE)
    path.write_bytes(b"old")
    for metadata in ({"when": object()}, [1], {"long": "x" * 2**20}):
        with pytest.raises(InputError, match="metadata"):
            save_model(model, path, metadata)
    with pytest.raises(InputError, match="SVC"):
        save_model(SVC(), path)
    with pytest.raises(NotFittedError):
        save_model(Eigenfaces(), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_damage_is_refused_or_changes_nothing(tmp_path):
    whole, path = FIRST_RELEASE.read_bytes(), tmp_path / "model"
    expected = load_model(FIRST_RELEASE).decision_function([[2, 1]])
    for place in range(0, len(whole), 5):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match=str(path.name)):
            load_model(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        with suppress(InputError):
            assert (load_model(path).decision_function([[2, 1]]) == expected).all()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("description", "members", "cause"),
    [
        ({"version": 2}, {}, "newer release"),
        ({"class": "os.system"}, {}, "not one of the classifiers"),
        ({"settings": {"n_components": "many"}}, {}, "n_components must be"),
        ({"settings": {"fit": 1}}, {}, "damaged"),
        ({"features": 3}, {}, "wrong type or shape"),
        ({}, {"mean_.npy": npy(np.array([{}, {}]))}, "damaged"),
        ({}, {"mean_.npy": npy(np.float32([0, np.nan]))}, "not finite"),
        (
            {},
            {
                "mean_.npy": npy(np.float32([0, 0])).replace(
                    b"(2,), }" + b" " * 13, b"(20000000000000,), }"
                )
            },
            "an array claims more than it holds",
        ),
        ({}, {"counts_.npy": npy(np.int64([3, 2]))}, "contradict"),
        ({}, {"counts_.npy": npy(np.int64([5, -1]))}, "contradict"),
        ({}, {"classes_.npy": npy(np.array(["a", "a"]))}, "distinct"),
    ],
)
def test_a_well_formed_archive_with_wrong_content_is_refused(description, members, cause, tmp_path):
    with zipfile.ZipFile(FIRST_RELEASE) as old, zipfile.ZipFile(tmp_path / "model", "w") as new:
        changed = {"model.json": json.dumps(json.loads(old.read("model.json")) | description)}
        for name in old.namelist():
            new.writestr(name, (changed | members).get(name, old.read(name)))
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "model")


def test_a_compressed_archive_is_not_unpacked(tmp_path):
    np.savez_compressed(tmp_path / "model.npz", zeros=np.zeros(100_000))
    with pytest.raises(InputError, match="compressed"):
        load_model(tmp_path / "model.npz")
