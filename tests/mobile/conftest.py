import shutil

import pytest

from faceaa_fast.export.bundle import write_bundle
from testbed.phone_scenes import write_full_bundle


@pytest.fixture(scope="session")
def default_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(folder)
    return folder


@pytest.fixture(scope="session")
def full_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    write_full_bundle(folder)
    return folder


@pytest.fixture
def bundle(default_bundle, tmp_path):
    """A copy that the test may change."""
    return shutil.copytree(default_bundle, tmp_path / "mön bundle")
