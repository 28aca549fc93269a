import re

import onnxruntime

import faceaa_fast as fa
from testbed.phone_scenes import FPS, SIZE, enrolled, rendered_scenes, watched
from testbed.phone_tools import HERE, MOBILE, ROOT, built, installed, onnx_runtime_in, program, run


def test_the_android_library_and_example_run_on_the_desktop_jvm(
    default_bundle, full_bundle, tmp_path
):
    stand_ins = re.split(r"^(?=package )", (HERE / "android/stand-ins.txt").read_text(), flags=re.M)
    for number, package in enumerate(stand_ins):
        (tmp_path / f"StandIn{number}.kt").write_text(package)
    sources = [*MOBILE.glob("android/*/src/main/kotlin"), HERE / "android", *tmp_path.glob("*.kt")]
    quick_start = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]
    jar = tmp_path / "host.jar"
    run(
        installed("conda/libexec/kotlin/bin/kotlinc"),
        *quick_start,
        *sources,
        "-include-runtime",
        "-d",
        jar,
    )
    scenes = rendered_scenes()
    frames = b"".join(frame.tobytes() for frame, _ in scenes.enrolment + scenes.takeover)
    (tmp_path / "frames").write_bytes(frames)

    java = [program("java"), "-Xcheck:jni", f"-Djava.library.path={built('native')}", "-jar", jar]
    bundles = [default_bundle, full_bundle, onnx_runtime_in(onnxruntime.__path__[0])]
    output = run(*java, *bundles, tmp_path / "frames", *SIZE, FPS, tmp_path / "me")
    template = enrolled(scenes.enrolment)
    assert (tmp_path / "me").read_bytes() == template.to_bytes()
    expected = [
        f"{d['time']} {d['state']} {d.get('reason', 'none')} {d['deadline']} {d['box'][0]}"
        for d in watched(fa.Session(template), scenes.takeover)
    ]
    assert output.lower().splitlines() == expected
    assert "owner" in output.lower() and "locked stranger" in expected[-1]


def test_the_wrappers_list_each_code_in_the_order_of_the_c_headers():
    paths = [*ROOT.glob("csrc/include/faceaa/*.h"), *MOBILE.glob("include/*.h")]
    headers = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in paths), flags=re.S)
    kotlin = (MOBILE / "android/faceaa/src/main/kotlin/faceaa/Types.kt").read_text()
    swift = (MOBILE / "ios/Sources/FaceAA/Types.swift").read_text()
    for kind in ("State", "Reason", "Objection", "Mode", "Pose", "Warning", "Advice"):
        found = re.findall(rf"FACEAA_{kind.upper()}_(\w+)\s*[,=}}]", headers)
        names = [name for name in found if name != "DONE"]
        assert re.findall(r"\w+", re.search(rf"enum class {kind} {{([^;}}]*)", kotlin)[1]) == names
        if kind in ("Mode", "Pose", "Warning"):  # Swift takes the others by name
            cases = re.search(rf"enum {kind}: UInt32.*?case ([^\n}}]*)", swift, re.S)[1]
            spelled = [name.replace("_", "").lower() for name in names if name != "NONE"]
            assert re.findall("[a-z]+", cases.lower()) == spelled
