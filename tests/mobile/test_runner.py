"""What the runner promises beyond parity: its errors, files, memory, threads and battery hint."""

import re
import shutil
import zlib

import numpy as np
import onnx
import onnxruntime
import pytest

import faceaa_fast as fa
from faceaa_fast import _core
from faceaa_fast.export.bundle import write_bundle
from faceaa_fast.liveness import LDA, SVM
from testbed import phone_tools as tools
from testbed.footage import back_and_forth
from testbed.phone_scenes import (
    FPS,
    enrolled,
    rendered,
    rendered_scenes,
    spoof_model,
    timed,
    write_y4m,
)
from testbed.phone_tools import CROSS, HERE, MOBILE, NATIVE, ROOT, built, compiled, program, run

KIND, DAMAGED, NEWER, MISMATCH, CALLBACK, FILE = 3, 4, 5, 7, 8, 11


def failure(bundle, graphs=False):
    """The part that is blamed, and the error's code."""
    done = NATIVE.attempt(bundle, "self-test", graphs=graphs)
    assert done.returncode == 2
    part, code = re.search(r"bundle: ([\w.]+): .*\(error (\d+)\)", done.stderr, re.S).groups()
    return part, int(code)


def repack(path, kind, version=None, **changes):
    version = version or int.from_bytes(path.read_bytes()[32:36], "little")
    arrays = _core.read_pack(path.read_bytes(), kind, version)
    path.write_bytes(_core.write_pack(kind, version, arrays | changes))


def relist(bundle, name):
    content = (bundle / name).read_bytes()
    entry = np.array([len(content), zlib.crc32(content)], np.uint32).view(np.int32)
    repack(bundle / "bundle.bin", "bundle", **{name: entry})


@pytest.fixture
def full(full_bundle, tmp_path):
    return shutil.copytree(full_bundle, tmp_path / "bundle")


@pytest.fixture
def template(tmp_path):
    enrolled(rendered_scenes().enrolment).save(tmp_path / "me")
    return tmp_path / "me"


def test_each_damaged_or_missing_part_is_named_with_its_code(full):
    for path in sorted(full.iterdir()):
        content = path.read_bytes()
        middle = len(content) // 2
        flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
        for damaged in (flipped, content[:middle], content + b"\0"):
            path.write_bytes(damaged)
            assert failure(full, graphs=True) == (path.name, DAMAGED)
        path.unlink()
        assert failure(full, graphs=True) == (path.name, FILE)
        path.write_bytes(content)


def test_parts_of_another_bundle_or_release_are_refused(bundle):
    repack(bundle / "life.bin", "life", extra=np.zeros(1, np.uint8))
    assert failure(bundle) == ("life.bin", MISMATCH)
    shutil.copy(bundle / "golden.bin", bundle / "cascade.bin")
    assert failure(bundle) == ("cascade.bin", KIND)
    repack(bundle / "bundle.bin", "bundle", version=3)
    assert failure(bundle) == ("bundle.bin", NEWER)


def test_windows_line_endings_in_the_contents_do_no_harm(bundle):
    path = bundle / "contents.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert NATIVE.lines(bundle, "self-test")


def golden(bundle, name):
    return _core.read_pack((bundle / "golden.bin").read_bytes(), "golden", 2)[name].copy()


def record(bundle, **changes):
    repack(bundle / "golden.bin", "golden", **changes)
    relist(bundle, "golden.bin")


@pytest.mark.parametrize(
    ("name", "share"),
    [("landmarks", 0.3), ("vector", 0.1)]
    + [(name, 3e-4) for name in ("holistic", "meen", "histogram", "spoof_scores", "model_scores")],
)
def test_the_self_test_notices_a_result_that_differs(full, name, share):
    values = golden(full, name)
    values[-1] += share * np.ptp(values)
    record(full, **{name: values})
    assert failure(full, graphs=True) == (name, MISMATCH)


def test_the_self_test_allows_for_a_later_rule_and_tracker_but_not_for_a_lost_face(bundle):
    decisions = golden(bundle, "decisions").reshape(-1, 8)
    decisions[1:, 2:4] += 3
    decisions[:, [0, 1, 6, 7]] = decisions[::-1, [0, 1, 6, 7]]
    record(bundle, decisions=decisions)
    assert NATIVE.lines(bundle, "self-test")
    decisions[5, 2] += 20
    record(bundle, decisions=decisions)
    assert failure(bundle) == ("box", MISMATCH)


@pytest.mark.parametrize("threshold", [-1e9, 1e9])
def test_the_self_test_notices_life_that_is_seen_always_or_never(bundle, threshold):
    thresholds = _core.read_pack((bundle / "life.bin").read_bytes(), "life", 1)["thresholds"]
    repack(bundle / "life.bin", "life", thresholds=np.full_like(thresholds, threshold))
    relist(bundle, "life.bin")
    assert failure(bundle) == ("life", MISMATCH)


def test_a_graph_that_is_none_or_has_another_shape_is_an_error(full):
    shutil.copy(full / "spoof.onnx", full / "model.onnx")
    relist(full, "model.onnx")
    assert failure(full, graphs=True) == ("model_scores", CALLBACK)
    (full / "model.onnx").write_bytes(b"no graph")
    relist(full, "model.onnx")
    assert failure(full, graphs=True) == ("model.onnx", CALLBACK)


def test_a_graph_may_not_read_weights_from_another_file(full, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where ONNX Runtime would look for them
    onnx.save(onnx.load(full / "model.onnx"), "model.onnx", save_as_external_data=True)
    assert (tmp_path / "model.onnx").stat().st_size < (full / "model.onnx").stat().st_size / 2
    shutil.copy("model.onnx", full)
    relist(full, "model.onnx")
    assert failure(full, graphs=True) == ("model.onnx", CALLBACK)


def test_an_onnx_runtime_that_would_read_them_is_refused(full_bundle):
    release_1_20 = tools.installed("conda/lib/libonnxruntime.so")
    done = NATIVE.attempt(full_bundle, "self-test", "--onnx-runtime", release_1_20)
    assert "needs ONNX Runtime 1.21 or later" in done.stderr


def test_without_onnx_runtime_only_an_lda_spoof_model_opens(tmp_path):
    write_bundle(tmp_path / "bundle", spoof_model=spoof_model(LDA(), rendered_scenes()))
    assert NATIVE.lines(tmp_path / "bundle", "self-test")
    write_bundle(tmp_path / "bundle", spoof_model=spoof_model(SVM(), rendered_scenes()))
    assert "needs ONNX Runtime" in NATIVE.attempt(tmp_path / "bundle", "self-test").stderr
    assert failure(tmp_path / "bundle") == ("spoof.onnx", CALLBACK)


def test_a_template_is_private_and_is_replaced_only_when_asked(default_bundle, tmp_path):
    scenes, path = rendered_scenes(), tmp_path / "templates" / "me"
    path.parent.mkdir()

    def enroll(footage, *options):
        video = write_y4m(tmp_path / "video", footage)
        return NATIVE.attempt(default_bundle, "enroll", video, path, *options)

    assert enroll(scenes.enrolment).returncode == 0
    first = path.read_bytes()
    assert "exists already" in enroll(scenes.owner).stderr
    assert "two different people" in enroll(scenes.takeover, "--overwrite").stderr
    assert "no usable face" in enroll([(scenes.owner[0][0] * 0, 0)], "--overwrite").stderr
    assert path.read_bytes() == first
    assert enroll(scenes.owner, "--add").returncode == 0
    assert fa.Template.load(path).crop_count > fa.Template.from_bytes(first).crop_count
    assert list(path.parent.iterdir()) == [path] and not path.stat().st_mode & 0o077


def test_the_lock_holds_with_the_hint_obeyed(default_bundle, template, tmp_path):
    def watch(frames):
        video = write_y4m(tmp_path / "video", timed(frames))
        return NATIVE.lines(default_bundle, "watch", video, template)

    owner = rendered("collins", 65, seed=2)
    lines = watch(owner)
    assert {line["state"] for line in lines if line["time"] > 5} == {"owner"}
    assert len(lines) < 0.4 * len(owner)
    for frames, reason, latest in [
        (owner[: 5 * FPS] + rendered("hopper", 6), "stranger", 9),
        (owner[: 5 * FPS] + back_and_forth([owner[0] // 64, owner[1] // 64], 300), "absent", 15),
        (rendered("collins", 21, live=False), "spoof", 20),
    ]:
        last = watch(frames)[-1]
        assert last["reason"] == reason and last["deadline"] <= latest


@pytest.fixture
def host_arguments(tmp_path):
    write_bundle(tmp_path / "bundle", spoof_model=spoof_model(LDA(), rendered_scenes()))
    return tmp_path / "bundle", write_y4m(tmp_path / "video", rendered_scenes().takeover)


def host_program(folder, *flags, **options):
    sources = [HERE / "host.c", MOBILE / "driver" / "y4m.c", f"-I{MOBILE / 'driver'}"]
    wrapping = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc"
    return compiled(folder / "host", *sources, wrapping, *flags, **options)


def test_no_frame_allocates_and_bad_calls_earn_no_trust(host_arguments, tmp_path):
    host = host_program(tmp_path, "-fsanitize=address,undefined")
    run(host, "calls", *host_arguments, cwd=tmp_path)


def test_a_timer_thread_may_tick_during_frames(host_arguments, tmp_path):
    stateful = sorted(ROOT.glob("csrc/lock/*.c"))
    host = host_program(tmp_path, "-fsanitize=thread", *stateful)
    # ThreadSanitizer cannot start where addresses are randomised over many bits.
    run(program("setarch"), "-R", host, "threads", *host_arguments, cwd=tmp_path)


def test_a_short_fuzzing_run_finds_no_crash(full_bundle, tmp_path):
    flags = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-O1"]
    flags += ["-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION", ROOT / "csrc/base/pack.c"]
    source = ROOT / "tests" / "fuzz" / "bundle.c"
    fuzzer = compiled(tmp_path / "fuzzer", source, *flags, compiler="clang")
    library = tools.onnx_runtime_in(onnxruntime.__path__[0])
    environment = {"FACEAA_BUNDLE": str(full_bundle), "FACEAA_ONNX_RUNTIME": str(library)}
    run(fuzzer, "-runs=200", "-seed=1", "-detect_leaks=0", env=environment, cwd=tmp_path)


def test_the_arm_library_is_small_and_shows_only_public_names(tmp_path):
    library = tmp_path / "stripped.so"
    run(program(f"{CROSS}strip"), "-o", library, built("arm") / "libfaceaa_runner.so")
    assert library.stat().st_size <= 500_000
    shown = set(run(f"{CROSS}nm", "-D", "--defined-only", "-j", library).split())
    headers = [*MOBILE.glob("include/*.h"), *ROOT.glob("csrc/include/**/*.h")]
    declared = {n for path in headers for n in re.findall(r"(faceaa_\w+)\(", path.read_text())}
    assert shown == declared
    assert "onnxruntime" not in run(f"{CROSS}readelf", "-d", library)
