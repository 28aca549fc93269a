"""Two comparisons on a spoof set that the presets lack: planes under the SVM, and compact sizes.

    python -m bench.spoof_accuracy FOLDER    # written by bench.simulated.replay_attack

A small set has too few support vectors to reach 2 MB, so the compact form is held to less.
"""

import sys
from pathlib import Path

import numpy as np

from faceaa_fast.evaluation.cache import FeatureCache
from faceaa_fast.evaluation.parallel import Workers
from faceaa_fast.evaluation.spoof.features import Planes
from faceaa_fast.evaluation.spoof.presets import Method
from faceaa_fast.evaluation.spoof.runs import Study
from faceaa_fast.evaluation.spoof.scoring import fit, judge
from faceaa_fast.evaluation.spoof.takes import TRAIN
from faceaa_fast.liveness import CompactSVM, LBPTop

PLANE_SETS = [("xy",), ("xt", "yt"), ("xy", "xt", "yt")]


def main(folder: Path) -> None:
    methods = [Method(Planes(LBPTop((1, 2, 3, 4), planes=planes))) for planes in PLANE_SETS]
    study = Study(folder, FeatureCache(None), Workers(), dataset_boxes=True, every=2)
    report = study.evaluate(methods)
    for method, rates in report.rates["frame"].items():
        print(f"{method.name}: HTER {rates.hter:.1%}")

    method, measured = methods[-1], report.measured
    full = fit(method, measured)
    training = [method.features.vectors(m.arrays) for m in measured if m.take.split == TRAIN]
    for size in (2_000_000, 500_000, 100_000):
        compact = CompactSVM.from_svm(full, np.concatenate(training), size)
        hter = judge(method, compact, measured).rates().hter
        print(f"{size} bytes, {len(compact.vectors_)} of {len(full.vectors_)} vectors: {hter:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
