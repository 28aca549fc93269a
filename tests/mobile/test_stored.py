"""A bundle that release 0.1.0 wrote from the demo portraits. Never write it again.

It has every optional part, and `absent_seconds` of 7. To be small, its descriptor is that release's
cut to 32 dimensions, and its recogniser's embedding network is a stand-in."""

import tarfile

import pytest

from testbed.phone_scenes import rendered, rendered_scenes, timed, write_y4m
from testbed.phone_tools import ARM_PROCESSORS, NATIVE, ROOT, Machine


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ROOT / "tests" / "stored" / "bundle-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("processor", ["native", ARM_PROCESSORS[0]])
def test_it_passes_its_self_test(stored, processor):
    assert Machine(processor).lines(stored, "self-test", graphs=True)[0]["self_test"] == "passed"


def test_its_owner_settings_and_spoof_model_still_decide(stored, tmp_path):
    def watch(footage):
        return NATIVE.lines(stored, "watch", write_y4m(tmp_path / "video", footage), graphs=True)

    scenes = rendered_scenes()
    lines = watch(scenes.owner)
    assert lines[0]["deadline"] == 7 and lines[-1]["state"] == "owner"
    assert watch(scenes.takeover)[-1]["reason"] == "stranger"
    assert watch(scenes.photo)[-1]["reason"] == "spoof"


def test_its_recogniser_still_names_its_people(stored, tmp_path):
    frames = rendered("collins", 0.04) + rendered("hopper", 0.04)
    video = write_y4m(tmp_path / "video", timed(frames))
    lines = NATIVE.lines(stored, "recognise", video, graphs=True)
    assert [line["person"] for line in lines] == ['Zoë "C"', "007"]
