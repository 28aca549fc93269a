"""Defaults that must follow what tells people apart, and not the light."""

import numpy as np
import pytest

from faceaa_fast.recognition import AHISD, MSSRC, SANP, SRC
from testbed.lamps import lit_faces
from testbed.orl import rates, read_orl


def lit(light, people=12, photos=24, features=320):
    """People who differ a little, under light that differs much."""
    random = np.random.default_rng(0)
    shadings = random.normal(size=(5, features)) + 0.03 * random.normal(size=(people, 5, features))
    faces = 100 + 4 * random.normal(size=(people, 1, features))
    shaded = light * random.normal(size=(people, photos, 5)) @ shadings
    return faces + shaded + random.normal(size=shaded.shape)


@pytest.mark.parametrize("method", [SRC, MSSRC])
def test_the_penalty_stays_far_below_the_variance_of_the_light(method):
    model = method()
    assert rates(model, lit(30))[0] > 0.97
    variance = model.atoms_.var(axis=0).sum()
    assert 0 < model.alpha_ < variance / 100
    assert rates(method(float(variance) / 10), lit(30))[0] < 0.9


@pytest.mark.parametrize("counts", [[1, 1, 1], [9], [1], [1, 8]])
def test_a_penalty_is_found_with_one_photo_each_or_one_person(counts):
    X = np.random.default_rng(0).normal(size=(sum(counts), 500))
    model = SRC(threshold=-9).fit(X, np.arange(len(counts)).repeat(counts))
    assert 0 < model.alpha_ < 0.14


@pytest.fixture(scope="module")
def lamps(shared_data):
    return lit_faces(shared_data / "face-lab")[:12]


@pytest.mark.parametrize("method", [SRC, AHISD, SANP])
def test_single_photos_under_simulated_lamps(lamps, method):
    assert rates(method(), lamps)[0] >= 0.97


def test_src_on_orl(shared_data):
    assert rates(SRC(), read_orl(shared_data / "orl", (20, 20)))[0] >= 0.92
