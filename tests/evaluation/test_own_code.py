import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from faceaa_fast.cli import main
from faceaa_fast.evaluation.benchmark import evaluate
from faceaa_fast.evaluation.own_code import OwnCode, OwnCodeError, names_code
from faceaa_fast.evaluation.own_methods import own_methods
from faceaa_fast.recognition import AHISD
from tests.cli.running import run

OWN = ["--methods", "sklearn.svm:SVC", "--features", "mine:tiny", "--cropped", "--jobs", "1"]


def add(text, file="mine.py"):
    with Path(file).open("a", encoding="utf-8") as source:
        source.write(f"\n{text}\n")


def test_own_method_and_features_give_the_same_tables_on_dask(crops, capsys):
    pytest.importorskip("distributed")
    forest = ["--methods", "sklearn.ensemble:RandomForestClassifier", "--set", "n_estimators=5"]
    words = ["evaluate", crops, *OWN, *forest, "--paper", "--no-cache"]
    assert main([*words, "-o", "here"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Best method: sklearn.svm:SVC on mine:tiny: 100.00%")
    assert main([*words, "-o", "dask", "--dask", "local"]) == 0
    assert capsys.readouterr().out == printed
    for name in ("scores.json", "results.json"):
        assert Path("here", name).read_text(encoding="utf-8") == Path("dask", name).read_text()
    assert len(json.loads(Path("here/results.json").read_text(encoding="utf-8"))["rates"]) == 2


def test_results_are_cached_until_the_source_or_what_it_imports_changes(crops):
    add("def logged(crop):\n    open('log', 'a').write('f')\n    return tiny(crop)")
    Path("method.py").write_text(
        "from sklearn.svm import SVC\n"
        "class Mine(SVC):\n"
        "    def fit(self, X, y):\n"
        "        open('log', 'a').write(str(X.shape[1]))\n"
        "        return super().fit(X, y)\n"
    )

    def work(**options):
        Path("log").write_text("")
        evaluate(crops, "method:Mine", "mine:logged", cropped=True, jobs=1, **options)
        return Path("log").read_text(encoding="utf-8")[1:]  # after the trial on a portrait

    assert work() == "f" * 18 + "64"
    assert work() == ""
    assert work(settings={"Mine.C": 2}) == "64"
    add("# edited", "method.py")
    assert work() == "64"
    # Python reuses bytecode if a source keeps its size and changes within the same second.
    Path("my_helper.py").write_text("SIDE = 4  # smaller\n")
    assert work() == "f" * 18 + "16"


def test_a_worker_never_runs_other_source_than_was_named(workplace):
    code = OwnCode.of("mine:tiny")
    add("# edited")
    with pytest.raises(OwnCodeError, match="has changed"):
        code.load()


def test_the_python_call_takes_objects_and_returns_tables(crops, workplace):
    methods = ["src", make_pipeline(PCA(4), SVC()), make_pipeline(KNeighborsClassifier(1))]
    found = evaluate(crops, methods, lambda crop: crop[::16, ::16], cropped=True, jobs=1)
    rates = {row["method"]: row["rate"] for row in found.tables["rates"]}
    assert rates == {"src": 1, "Pipeline": 1, "Pipeline 2": 1}
    assert len(list((workplace / "cache").rglob("*.npz"))) == 1  # only SRC's scores


class ByFirstValue:
    def fit(self, X, y):
        pass

    def predict(self, X):
        return X[:, 0].astype(int)


class ByLastFrame(ByFirstValue):
    def predict_set(self, X):
        return int(X[-1, 0])


class Confident(ByFirstValue):
    def decision_function(self, X):
        return np.eye(3)[self.predict(X)] * [1, 1, 100]


@pytest.mark.parametrize(
    ("method", "winner"), [(ByFirstValue, 1), (Confident, 1), (ByLastFrame, 2)]
)
def test_frames_vote_unless_the_method_judges_sets(method, winner):
    (own,) = own_methods([method]).values()
    (scores,) = own.score_clips(np.eye(3), [4, 7, 9], [np.array([[1.0], [1], [0], [2]])])
    assert np.flatnonzero(np.float32(scores) == np.float32(scores).max()).tolist() == [winner]


@pytest.mark.parametrize("people", [2, 3, 4])
@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        SVC(decision_function_shape="ovo"),
        RandomForestClassifier(9),
        make_pipeline(PCA(4), AHISD()),
    ],
)
def test_a_persons_own_column_scores_highest(model, people):
    y = np.arange(people).repeat(8)
    X = np.eye(6)[y] + np.random.default_rng(0).normal(0, 0.02, (len(y), 6))
    (own,) = own_methods([model]).values()
    assert own.score_clips(X, y, np.split(X, people)).argmax(axis=1).tolist() == [*range(people)]


@pytest.mark.parametrize(
    ("source", "option", "message"),
    [
        ("", "--features=nowhere:f", "No module named 'nowhere'"),
        ("", "--features=mine:f", "has no attribute 'f'"),
        ("def f(", "--features=mine:f", "SyntaxError"),
        ("f = lambda crop: 1 / 0", "--features=mine:f", "division by zero (mine.py, line 12)"),
        ("f = lambda crop: None", "--features=mine:f", "returned None"),
        ("f = lambda crop: [1e999]", "--features=mine:f", "NaN or infinity"),
        ("f = lambda crop: crop[crop > 99]", "--features=mine:f", "a/0.png: mine:f: it gave"),
        ("", "--methods=mine:tiny", "mine:tiny: TypeError"),
        ("", "--methods=sklearn.decomposition:PCA", "lacks fit or predict"),
        ("", "--methods=sklearn.svm:SVR", "not labels that it was fitted on"),
    ],
)
def test_a_fault_of_own_code_gets_one_line(crops, capsys, source, option, message):
    add(source)
    other = "--methods=src" if "features" in option else "--features=holistic"
    outcome = run(capsys, "evaluate", crops, "--cropped", "--jobs=1", option, other)
    assert outcome.is_refusal(message), outcome.err


def test_train_stores_no_code(crops, capsys):
    words = ["train", crops, "-o", "model", "--method"]
    assert run(capsys, *words, "sklearn.svm:SVC").is_refusal("holds no code")
    assert run(capsys, *words, "src", "--features", "mine:tiny").is_refusal("holds no code")


def test_a_windows_path_names_no_code():
    assert [*map(names_code, ["C:net.onnx", r"C:\nets\a.onnx", "mine.py:f"])] == [
        False,
        False,
        True,
    ]


def test_a_method_that_works_in_place_gives_the_same_scores():
    y = np.arange(30) % 3
    X = 100 + 10 * np.eye(3)[y] + np.random.default_rng(0).normal(size=(30, 3))
    pipelines = [make_pipeline(StandardScaler(copy=copy), SVC()) for copy in (True, False)]
    copying, in_place = (
        method.score_clips(X.copy(), y, [X[y == person] for person in range(3)])
        for method in own_methods(pipelines).values()
    )
    assert in_place.argmax(axis=1).tolist() == [0, 1, 2]
    assert np.array_equal(in_place, copying)
