// Takes libonnxruntime.so alone from Microsoft's archive, if faceaa.onnxRuntime names a release. The rest
// is not wanted: some releases' Java library is not aligned for 16 KB pages, and later manifests are reported
// to add the INTERNET permission and a telemetry provider.
val archive = configurations.create("onnxRuntime") {
    isCanBeConsumed = false
    isTransitive = false
}
providers.gradleProperty("faceaa.onnxRuntime").orNull?.let {
    dependencies.add(archive.name, "com.microsoft.onnxruntime:onnxruntime-android:$it@aar")
}

tasks.register<Sync>("unpackOnnxRuntime") {
    from(provider { archive.map { zipTree(it) } })
    include("jni/arm64-v8a/libonnxruntime.so", "jni/x86_64/libonnxruntime.so")
    into(layout.buildDirectory.dir("onnxruntime"))
}
