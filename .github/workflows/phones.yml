# Builds what needs Google's and Apple's toolchains, and attaches it to each release that is published.
# It runs nothing on a phone.
name: phones

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  android:
    runs-on: ubuntu-24.04
    defaults:
      run:
        working-directory: mobile_export/android
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: "8.14.3" # that of gradle-wrapper.properties
      - run: gradle clean :faceaa:publish :example:assembleDebug
      - name: Check the AAR, and pack it
        run: |
          aar=faceaa/build/outputs/aar/faceaa-release.aar
          unzip -q "$aar" 'jni/*' -d "$RUNNER_TEMP"
          test "$(find "$RUNNER_TEMP/jni" -type f -printf '%f\n' | sort -u)" = libfaceaa_jni.so
          alignments=$(readelf -lW "$RUNNER_TEMP"/jni/*/*.so | awk '$1 == "LOAD" {print $NF}' | sort -u)
          test "$alignments" = 0x4000
          install -D "$aar" "$RUNNER_TEMP/assets/faceaa.aar"
          cd faceaa/build
          zip -qr "$RUNNER_TEMP/assets/faceaa-maven.zip" faceaa-maven
      - uses: actions/upload-artifact@v6
        with:
          name: android
          path: ${{ runner.temp }}/assets/*
          if-no-files-found: error
      - name: Build the example with ONNX Runtime
        run: |
          gradle clean :example:assembleDebug -Pfaceaa.onnxRuntime=1.23.2
          unzip -l example/build/outputs/apk/debug/example-debug.apk lib/arm64-v8a/libonnxruntime.so

  ios:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v5
      - name: Build the package from source
        run: xcodebuild build -scheme FaceAA -destination generic/platform=iOS
      - name: Build the XCFramework, and the package over it
        run: |
          mobile_export/ios/build-xcframework "$RUNNER_TEMP/FaceAA"
          cd "$RUNNER_TEMP"
          mkdir assets
          zip -qr assets/FaceAA-ios.zip FaceAA
          cd FaceAA
          xcodebuild build -scheme FaceAA -destination generic/platform=iOS
          xcodebuild build -scheme FaceAA -destination 'generic/platform=iOS Simulator'
      - name: Type-check the example
        working-directory: mobile_export/ios
        run: |
          options=(-target arm64-apple-ios15.0 -parse-as-library -I Sources/CFaceAA/include -I "$RUNNER_TEMP")
          xcrun --sdk iphoneos swiftc "${options[@]}" -emit-module -module-name FaceAA \
            -o "$RUNNER_TEMP/FaceAA.swiftmodule" Sources/FaceAA/*.swift
          xcrun --sdk iphoneos swiftc "${options[@]}" -typecheck Example/*.swift
      - uses: actions/upload-artifact@v6
        with:
          name: ios
          path: ${{ runner.temp }}/assets/*
          if-no-files-found: error

  attach:
    if: github.event_name == 'release'
    needs: [android, ios]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: assets
          pattern: "{android,ios}"
          merge-multiple: true
      - run: gh release upload "$TAG" assets/* --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
