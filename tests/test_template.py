import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faceaa_fast as fa
from faceaa_fast import _core
from testbed.people import play
from tests.footage import OWNER, PORTRAITS, STRANGER, held, owner_template

RELEASED = Path(__file__).parent / "stored" / "template-1.faceaa"


def verdicts(template):
    sessions = [(fa.Session(template, liveness=False), name) for name in (OWNER, STRANGER)]
    return [play(session, held(name, 20), 5)[-1].state for session, name in sessions]


def edited(**changes):
    """A one-crop template with other arrays and a right checksum."""
    arrays = _core.read_pack(fa.enroll(held(OWNER, 1)).to_bytes(), "template", 1)
    return _core.write_pack("template", 1, arrays | changes)


def test_it_comes_back_from_its_file_unchanged_and_private(tmp_path):
    path = tmp_path / "Zoë's.faceaa"
    owner_template().save(path)
    assert fa.Template.load(path).to_bytes() == owner_template().to_bytes()
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


def test_an_existing_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "me.faceaa"
    path.write_bytes(b"precious")
    with pytest.raises(fa.InputError, match="exists"):
        owner_template().save(path)
    assert path.read_bytes() == b"precious"
    owner_template().save(path, overwrite=True)
    assert fa.Template.load(path).crop_count == owner_template().crop_count


def test_a_template_of_format_1_opens_whole_and_works():
    template = fa.Template.load(RELEASED)
    assert template.to_bytes() == RELEASED.read_bytes()
    assert verdicts(template) == ["owner", "locked"]


@given(st.data())
def test_any_cut_or_changed_byte_is_refused(data):
    content = bytearray(owner_template().to_bytes())
    place = data.draw(st.integers(0, 400) | st.integers(0, len(content) - 1))
    with pytest.raises(fa.InputError):
        fa.Template.from_bytes(content[:place])
    content[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(fa.InputError):
        fa.Template.from_bytes(content)


@pytest.mark.parametrize(
    "changes",
    [
        {"vectors": np.full(8, 5, np.float32)},
        {"vectors": np.full(8, np.nan, np.float32)},
        {"crop": np.zeros(10, np.uint8)},
        {"landmarks": np.full(50, 1e9, np.float32)},
        {"sizes": np.ones(2, np.float32)},
        {"features": np.zeros(0, np.uint8)},
    ],
)
def test_an_inconsistent_template_is_refused(changes):
    with pytest.raises(fa.InputError, match="damaged"):
        fa.Template.from_bytes(edited(**changes))


def test_a_newer_format_says_to_upgrade():
    content = bytearray(owner_template().to_bytes())
    struct.pack_into("<I", content, 32, 2)
    struct.pack_into("<I", content, 8, zlib.crc32(content[12:]))
    with pytest.raises(fa.InputError, match="newer release"):
        fa.Template.from_bytes(content)


def test_other_files_are_refused_by_name(tmp_path):
    huge = tmp_path / "huge.faceaa"
    with huge.open("wb") as file:
        file.truncate(1 << 28)
    with pytest.raises(fa.InputError, match=r"huge\.faceaa: .*larger than the limit"):
        fa.Template.load(huge)
    with pytest.raises(fa.InputError, match=r"collins\.jpg: not a usable template"):
        fa.Template.load(PORTRAITS[OWNER])


def test_vectors_from_other_models_are_derived_again_not_compared():
    content = edited(fingerprint=np.int32([1]), vectors=fa.describe(held(STRANGER, 1)[0]))
    assert verdicts(fa.Template.from_bytes(content)) == ["owner", "locked"]


def test_it_moves_between_features_without_loss():
    moved = owner_template().with_features("meen")
    assert (moved.features, moved.vectors.shape[1]) == ("meen", 400)
    assert moved.with_features("builtin").to_bytes() == owner_template().to_bytes()
