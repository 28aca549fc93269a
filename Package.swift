// swift-tools-version: 5.9
// Before 6.2, SwiftPM refuses compiler flags in a versioned dependency. Later ones read Package@swift-6.2.swift.
import PackageDescription

let package = Package(
    name: "FaceAA",
    platforms: [.iOS(.v15), .macOS(.v12)],
    products: [.library(name: "FaceAA", targets: ["FaceAA"])],
    targets: [
        // Its folders are links to the C core and the runner.
        .target(
            name: "CFaceAA",
            path: "mobile_export/ios/Sources/CFaceAA",
            exclude: ["core/CMakeLists.txt", "core/faceaa-config.cmake", "core/include", "core/kernels"],
            sources: ["core", "runner"],
            cSettings: [.headerSearchPath("core")]
        ),
        .target(
            name: "FaceAA",
            dependencies: ["CFaceAA"],
            path: "mobile_export/ios/Sources/FaceAA",
            resources: [.copy("PrivacyInfo.xcprivacy")]
        ),
    ],
    cLanguageStandard: .gnu11
)
