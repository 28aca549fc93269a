import CFaceAA
import CoreVideo
import Foundation

/// All of a locking app but its camera, its credential prompt and its screen; faceaa_guard.h documents each
/// call. `FaceLock` adds the first two.
///
/// A worker queue calls `tick` and `look`. Any thread may use the rest, which never waits for it. A failure
/// locks, and shows in `stage`.
public final class Guard: @unchecked Sendable {
    private let handle: OpaquePointer
    private let now: @Sendable () -> Double

    /// `folder` keeps the owners' templates. It is made, and left out of backups.
    public init(
        bundle: URL, folder: URL, onnxRuntime: UnsafeRawPointer? = nil,
        now: @escaping @Sendable () -> Double = { Runner.now }
    ) throws {
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        #if canImport(Darwin)
            var marked = folder
            var values = URLResourceValues()
            values.isExcludedFromBackup = true
            try marked.setResourceValues(values)
        #endif
        var made: OpaquePointer?
        try check(faceaa_guard_create(bundle.path, folder.path, onnxRuntime, &made))
        handle = made!
        self.now = now
    }

    deinit { faceaa_guard_close(handle) }

    /// Ask about ten times a second.
    public var stage: Stage {
        var made = faceaa_stage()
        faceaa_guard_stage(handle, now(), &made)
        return Stage(made)
    }

    /// Their names. It reads the folder.
    public var owners: [String] {
        var found = faceaa_owners()
        _ = faceaa_guard_owners(handle, &found)
        let names = withUnsafeBytes(of: found.names) { Array($0.bindMemory(to: faceaa_name.self)) }
        return names.prefix(Int(found.count)).map { string(of: $0.text) }
    }

    /// Call it about four times a second, while locked too.
    public func tick() { faceaa_guard_tick(handle, now()) }

    /// Give it every frame, as `Runner` takes them, with its time on the clock of `now`.
    public func look(_ pixels: CVPixelBuffer, time: Double, rotation: Int32 = 0, mirrored: Bool = false) {
        withFrame(pixels, rotation, mirrored) { faceaa_guard_look(handle, $0, time) }
    }

    public func lock(_ text: String = "") { faceaa_guard_lock(handle, text) }

    /// Only once the user has given their credential. With no owner yet, it enrols one.
    public func unlock() { faceaa_guard_unlock(handle, now()) }

    /// Only once the user has given their credential. A new `name` is one more owner. A known one gains a look,
    /// or with `replace` starts again from nothing.
    public func enrol(_ name: String, replace: Bool = false) { faceaa_guard_enrol(handle, name, replace ? 1 : 0, now()) }

    /// Only once the user has given their credential. It deletes that owner's template, and locks.
    public func forget(_ name: String) { faceaa_guard_forget(handle, name) }
}
