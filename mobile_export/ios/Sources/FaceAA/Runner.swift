import CFaceAA
import CoreVideo
import Foundation

/// The C runner, which `Guard` drives for most apps; faceaa_runner.h documents each call. Any thread may call it.
///
/// Frames are 8-bit bi-planar 4:2:0, and `rotation` is the degrees clockwise that make them upright.
public final class Runner: @unchecked Sendable {
    private let handle: OpaquePointer

    /// Seconds on a clock that counts sleep.
    public static var now: Double { Double(clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW)) / 1e9 }

    /// `onnxRuntime` is what OrtGetApiBase gives. Only a bundle with .onnx files needs it.
    public init(bundle: URL, onnxRuntime: UnsafeRawPointer? = nil) throws {
        var opened: OpaquePointer?
        try explained { faceaa_runner_open(bundle.path, onnxRuntime, &opened, $0) }
        handle = opened!
    }

    deinit { faceaa_runner_close(handle) }

    public var hasOwner: Bool { faceaa_runner_has_owner(handle) != 0 }

    public func selfTest() throws { try explained { faceaa_runner_self_test(handle, $0) } }

    /// Whoever enrols becomes the only owner, so authenticate them first. With `add` it builds on the first owner,
    /// and the others stay; with `insist` too, the new look need not be recognised.
    public func beginEnrolment(add: Bool = false, insist: Bool = false) throws {
        try check(faceaa_runner_begin_enrolment(handle, add ? 1 : 0))
        if insist { faceaa_runner_insist(handle) }
    }

    public func cancelEnrolment() { faceaa_runner_cancel_enrolment(handle) }

    /// What to ask for now, or nil when it is time to finish.
    public func pose(time: Double = Runner.now) -> Pose? { Pose(rawValue: faceaa_runner_guidance(handle, time).pose.rawValue) }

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
        return Decision(made, faceaa_runner_warning(handle, &made), status)
    }

    /// Call it from a timer, so that a hung camera locks.
    public func tick(time: Double = Runner.now) -> Decision {
        var made = faceaa_decision()
        faceaa_runner_tick(handle, time, &made)
        return Decision(made, faceaa_runner_warning(handle, &made))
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

    /// One more person who shares the device, up to eight. The session goes on, so a lock holds.
    public func addOwner(from file: URL) throws { try check(faceaa_runner_add_owner(handle, file.path)) }

    public func addOwner(_ template: Data) throws {
        try check(template.withUnsafeBytes { faceaa_runner_add_owner_bytes(handle, $0.baseAddress, $0.count) })
    }
}
