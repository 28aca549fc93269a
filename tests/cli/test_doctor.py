import numpy as np
import pytest

from faceaa_fast import _core
from faceaa_fast.cli import doctor
from testbed.samples import picture, plug_in
from tests.cli.running import run, saved_template

pytestmark = pytest.mark.usefixtures("home")


def failures(outcome):
    return [line.split()[1] for line in outcome.out.splitlines() if line.startswith("FAIL")]


def test_a_sound_installation_passes(capsys, tmp_path, monkeypatch):
    plug_in(monkeypatch, lambda _: picture())
    outcome = run(capsys, "doctor", "--camera", "camera:0", "--template", saved_template(tmp_path))
    assert (outcome.status, failures(outcome)) == (0, [])
    assert f"{_core.instruction_set()} in use" in outcome.out
    assert "160x192" in outcome.out


def test_each_fault_is_named_and_the_other_checks_still_run(capsys, tmp_path, monkeypatch):
    plug_in(monkeypatch, lambda _: np.zeros_like(picture()))
    for wheel in ("opencv_python", "opencv_contrib_python"):
        (tmp_path / f"{wheel}-4.10.dist-info").mkdir()
        (tmp_path / f"{wheel}-4.10.dist-info" / "METADATA").write_text("Version: 4.10\n")
    monkeypatch.syspath_prepend(tmp_path)
    outcome = run(capsys, "doctor", "--camera", "camera:0", "--template", tmp_path / "gone")
    assert (outcome.status, failures(outcome)) == (1, ["OpenCV", "camera", "template"])
    assert "covered" in outcome.out


def test_locking_is_ok_only_with_a_locker(capsys, monkeypatch, desktop):
    for check in ("video", "models"):
        monkeypatch.setattr(doctor, check, str)
    outcome = run(capsys, "doctor")
    assert outcome.status == 0
    assert "none  locking    logind is there, but no known locker" in outcome.out
    desktop.own("org.gnome.ScreenSaver")
    assert "ok    locking    found GNOME's lock screen" in run(capsys, "doctor").out
