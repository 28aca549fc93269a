// swift-tools-version: 6.2
// Package.swift, with the C code optimised in debug builds too.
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
            cSettings: [.headerSearchPath("core"), .unsafeFlags(["-O3"])]
        ),
        .target(
            name: "FaceAA",
            dependencies: ["CFaceAA"],
            path: "mobile_export/ios/Sources/FaceAA",
            resources: [.copy("PrivacyInfo.xcprivacy")]
        ),
    ],
    swiftLanguageModes: [.v5],
    cLanguageStandard: .gnu11
)
