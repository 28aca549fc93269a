"""A bundle of format 1 on the runner, after its migration."""

import pytest

from faceaa_fast.export.migration import migrate_bundle
from testbed.phone_scenes import released_bundle, rendered, rendered_scenes, timed, write_y4m
from testbed.phone_tools import ARM_PROCESSORS, NATIVE, Machine


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = released_bundle(tmp_path_factory.mktemp("stored"))
    migrate_bundle(folder, folder)
    return folder


def test_the_runner_refuses_it_as_it_is_and_names_the_command(tmp_path):
    done = NATIVE.attempt(released_bundle(tmp_path), "self-test", graphs=True)
    assert done.returncode == 2 and "faceaa export --migrate" in done.stderr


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
