import onnxruntime

import faceaa_fast as fa
from testbed.phone_scenes import FPS, SIZE, enrolled, rendered_scenes, watched
from testbed.phone_tools import HERE, MOBILE, built, installed, onnx_runtime_in, program, run


def test_kotlin_enrols_and_locks_on_the_desktop_jvm(default_bundle, full_bundle, tmp_path):
    sources = [MOBILE / "android/faceaa/src/main/kotlin", *HERE.glob("*.kt")]
    sources += [MOBILE / "android/example/src/main/kotlin/faceaa/example/Guard.kt"]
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


def test_the_c_target_of_the_swift_package_compiles_through_its_links(tmp_path):
    target = MOBILE / "ios/Sources/CFaceAA"
    flags = ["-fsyntax-only", "-Werror", "-std=gnu11", f"-I{target / 'include'}"]
    sources = [*target.glob("runner/*.c"), target / "core/lock/session.c"]
    run(program("clang"), *flags, f"-I{target / 'core'}", "-DFACEAA_ONNX_RUNTIME=0", *sources)
    # Swift imports the module with its public headers alone.
    modules = ["-fmodules", f"-fmodules-cache-path={tmp_path}", "-xobjective-c", "-"]
    run("clang", *flags, *modules, input="@import CFaceAA; faceaa_camera_frame frame;")
