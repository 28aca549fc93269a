import org.jetbrains.kotlin.gradle.dsl.JvmTarget

plugins {
    id("com.android.library")
    id("org.jetbrains.kotlin.android")
    `maven-publish`
}

group = "faceaa"
version = file("../../../pyproject.toml").readLines().first { it.startsWith("version = ") }.split('"')[1]

apply(from = "onnx-runtime.gradle.kts")
tasks.named("preBuild") { dependsOn("unpackOnnxRuntime") }

android {
    namespace = "faceaa.runner"
    compileSdk = 36
    defaultConfig {
        minSdk = 24
        consumerProguardFiles("consumer-rules.pro")
        ndk { abiFilters += listOf("arm64-v8a", "x86_64") }
        externalNativeBuild.cmake {
            targets += "faceaa_jni"
            // Unoptimised kernels cannot keep up with a camera, so debug apps get these too.
            arguments += "-DCMAKE_BUILD_TYPE=Release"
        }
    }
    externalNativeBuild.cmake.path = file("../../CMakeLists.txt")
    sourceSets.getByName("main").jniLibs.srcDir(layout.buildDirectory.dir("onnxruntime/jni").get().asFile)
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_17
        targetCompatibility = JavaVersion.VERSION_17
    }
    publishing { singleVariant("release") { withSourcesJar() } }
}

kotlin { compilerOptions { jvmTarget.set(JvmTarget.JVM_17) } }

dependencies {
    api("androidx.activity:activity:1.10.1")
    implementation("androidx.camera:camera-camera2:1.5.1")
    implementation("androidx.camera:camera-lifecycle:1.5.1")
}

// `gradle :faceaa:publish` writes the AAR, with the list of what it depends on, as a Maven repository.
publishing {
    publications.register<MavenPublication>("release") { afterEvaluate { from(components["release"]) } }
    repositories.maven { url = uri(layout.buildDirectory.dir("faceaa-maven")) }
}
