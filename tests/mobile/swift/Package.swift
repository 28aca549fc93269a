// swift-tools-version: 5.9
// An app that takes the library as a versioned dependency, from a git repository beside it.
import PackageDescription

let package = Package(
    name: "Host",
    dependencies: [.package(url: "file:///job/faceaa-fast", from: "1.0.0")],
    targets: [.executableTarget(name: "Host", dependencies: [.product(name: "FaceAA", package: "faceaa-fast")])]
)
