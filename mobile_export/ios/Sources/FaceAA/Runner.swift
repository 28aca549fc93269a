import CFaceAA
import CoreVideo
import Foundation

/// The C runner; faceaa_runner.h documents each call. Any thread may call it.
///
/// Frames are 8-bit bi-planar 4:2:0, and `rotation` is the degrees clockwise that make them upright.
public final class Runner: @unchecked Sendable {
    private let handle: OpaquePointer

    /// Seconds on a clock that counts sleep.
    public static var now: Double { Double(clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW)) / 1e9 }

    /// `onnxRuntime` is what OrtGetApiBase gives. Only a bundle with graphs needs it.
    public init(bundle: URL, onnxRuntime: UnsafeRawPointer? = nil) throws {
        var opened: OpaquePointer?
        try explained { faceaa_runner_open(bundle.path, onnxRuntime, &opened, $0) }
        handle = opened!
    }

    deinit { faceaa_runner_close(handle) }

    public var hasOwner: Bool { faceaa_runner_has_owner(handle) != 0 }

    public func selfTest() throws { try explained { faceaa_runner_self_test(handle, $0) } }

    /// Whoever enrols becomes the owner, so authenticate them first.
    public func beginEnrolment(add: Bool = false) throws { try check(faceaa_runner_begin_enrolment(handle, add ? 1 : 0)) }

    /// Whether there was a face.
    @discardableResult
    public func enrol(_ pixels: CVPixelBuffer, time: Double, rotation: Int32 = 0, mirrored: Bool = false) throws -> Bool {
        var sighting = faceaa_sighting()
        try check(withFrame(pixels, rotation, mirrored) { faceaa_runner_enrol(handle, $0, time, &sighting) })
        return sighting.found != 0
    }

    @discardableResult
    public func finishEnrolment() throws -> Advice {
        var bits: UInt32 = 0
        try check(faceaa_runner_finish_enrolment(handle, &bits))
        return Advice(rawValue: bits)
    }

    public func update(_ pixels: CVPixelBuffer, time: Double, rotation: Int32 = 0, mirrored: Bool = false) -> Decision {
        var made = faceaa_decision()
        let status = withFrame(pixels, rotation, mirrored) { faceaa_runner_update(handle, $0, time, &made) }
        return Decision(made, status)
    }

    /// Call it from a timer, so that a hung camera locks.
    public func tick(time: Double = Runner.now) -> Decision {
        var made = faceaa_decision()
        faceaa_runner_tick(handle, time, &made)
        return Decision(made)
    }

    /// The host has unlocked again. If the system has just authenticated the user, pass `vouched`: the
    /// first clear face of the next five seconds is then trusted too, until the next reset.
    public func reset(vouched: Bool = false) {
        if vouched { faceaa_runner_reset_vouched(handle) } else { faceaa_runner_reset(handle) }
    }

    /// The recogniser's best match, or nil with no face or under its threshold.
    public func recognise(_ pixels: CVPixelBuffer, rotation: Int32 = 0, mirrored: Bool = false) throws -> String? {
        var person: Int32 = -1
        let status = withFrame(pixels, rotation, mirrored) { faceaa_runner_recognise(handle, $0, &person, nil) }
        if status != FACEAA_ERROR_NO_FACE { try check(status) }
        return faceaa_runner_person_name(handle, person).map { String(cString: $0) }
    }

    /// Whole or not at all, and private. A template is as sensitive as a photo.
    public func save(to file: URL, overwrite: Bool = false, learned: Bool = false) throws {
        let flags = (overwrite ? FACEAA_SAVE_OVERWRITE : 0) | (learned ? FACEAA_SAVE_LEARNED : 0)
        try check(faceaa_runner_save(handle, file.path, UInt32(flags)))
    }

    public func templateData(learned: Bool = false) throws -> Data {
        var bytes: UnsafeMutableRawPointer?
        var size = 0
        defer { free(bytes) }
        try check(faceaa_runner_save_bytes(handle, UInt32(learned ? FACEAA_SAVE_LEARNED : 0), &bytes, &size))
        return Data(bytes: bytes!, count: size)
    }

    public func load(from file: URL) throws { try check(faceaa_runner_load(handle, file.path)) }

    public func load(_ template: Data) throws {
        try check(template.withUnsafeBytes { faceaa_runner_load_bytes(handle, $0.baseAddress, $0.count) })
    }
}

private func check(_ status: faceaa_status) throws {
    if status != FACEAA_OK { throw FaceAAError(status) }
}

private func explained(_ call: (UnsafeMutablePointer<faceaa_problem>) -> faceaa_status) throws {
    var problem = faceaa_problem()
    let status = call(&problem)
    if status == FACEAA_OK { return }
    throw FaceAAError(status, withUnsafeBytes(of: problem.text) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) })
}

/// Any other format gives a frame with no pixels, which the runner refuses.
private func withFrame(
    _ pixels: CVPixelBuffer, _ rotation: Int32, _ mirrored: Bool,
    _ call: (UnsafePointer<faceaa_camera_frame>) -> faceaa_status
) -> faceaa_status {
    var frame = faceaa_camera_frame()
    let format = CVPixelBufferGetPixelFormatType(pixels)
    let limited = format == kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange
    guard limited || format == kCVPixelFormatType_420YpCbCr8BiPlanarFullRange,
        CVPixelBufferLockBaseAddress(pixels, .readOnly) == kCVReturnSuccess
    else { return call(&frame) }
    defer { CVPixelBufferUnlockBaseAddress(pixels, .readOnly) }
    frame.luma = faceaa_luma_plane(
        samples: UnsafeRawPointer(CVPixelBufferGetBaseAddressOfPlane(pixels, 0)),
        stride: CVPixelBufferGetBytesPerRowOfPlane(pixels, 0),
        width: Int32(CVPixelBufferGetWidthOfPlane(pixels, 0)), height: Int32(CVPixelBufferGetHeightOfPlane(pixels, 0)),
        bits: 8, limited_range: limited ? 1 : 0, rotation: rotation, mirrored: mirrored ? 1 : 0)
    frame.cb = UnsafeRawPointer(CVPixelBufferGetBaseAddressOfPlane(pixels, 1))?.assumingMemoryBound(to: UInt8.self)
    frame.cr = frame.cb.map { $0 + 1 }
    frame.chroma_stride = CVPixelBufferGetBytesPerRowOfPlane(pixels, 1)
    frame.chroma_step = 2
    return call(&frame)
}
