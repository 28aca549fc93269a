import CoreVideo
import FaceAA
import Foundation

private let startSeconds = 5.0 // to open the bundle, or to finish an enrolment
private let enrolmentSeconds = 4.0
private let graceSeconds = 0.5 // for a tick to give the reason first

final class Stage: Sendable {
    enum Mode { case locked, starting, enrolling, watching }

    let mode: Mode
    let text: String
    let deadline: Double

    init(_ mode: Mode, _ text: String, until deadline: Double = .infinity) {
        self.mode = mode
        self.text = text
        self.deadline = deadline
    }
}

/// What the app may show. Every stage but the lock ends at its deadline, so a queue that hangs or is
/// suspended leaves the app locked.
///
/// One serial queue calls `tick` and `look`. Any thread may use the rest, which never waits for it.
final class Guard: @unchecked Sendable {
    private let bundle: URL
    private let template: URL
    private let mutex = NSLock()
    private var held = Stage(.locked, "Locked")
    private var opened: Runner?
    private var nextFrameTime = 0.0

    init(bundle: URL, template: URL) {
        self.bundle = bundle
        self.template = template
    }

    var stage: Stage { change { Runner.now < $0.deadline + graceSeconds ? $0 : Stage(.locked, "Locked") } }

    func lock(_ text: String = "Locked") { change { _ in Stage(.locked, text) } }

    /// Call it only once the user has given their credential.
    func unlock() { change { _ in Stage(.starting, "", until: Runner.now + startSeconds) } }

    func tick() {
        step { before in
            switch before.mode {
            case .locked: return before
            case .starting: return try start()
            case .enrolling: return Runner.now < before.deadline - startSeconds ? before : try finishEnrolment()
            case .watching: return after(try runner().tick())
            }
        }
    }

    func look(_ pixels: CVPixelBuffer, time: Double) {
        step { before in
            if before.mode == .enrolling { try runner().enrol(pixels, time: time) }
            guard before.mode == .watching, time >= nextFrameTime else { return before }
            return after(try runner().update(pixels, time: time))
        }
    }

    @discardableResult
    private func change(_ next: (Stage) -> Stage) -> Stage {
        mutex.lock()
        defer { mutex.unlock() }
        held = next(held)
        return held
    }

    private func step(_ next: (Stage) throws -> Stage) {
        let before = stage
        let result: Stage
        do { result = try next(before) } catch { result = Stage(.locked, "Locked: \(error.localizedDescription)") }
        change { $0 === before ? result : $0 } // so that no late result undoes a lock
    }

    private func runner() throws -> Runner {
        if let opened { return opened }
        let made = try Runner(bundle: bundle)
        try made.selfTest()
        if FileManager.default.fileExists(atPath: template.path) { try made.load(from: template) }
        opened = made
        return made
    }

    private func start() throws -> Stage {
        let runner = try self.runner()
        if runner.hasOwner {
            runner.reset(vouched: true)
            return after(runner.tick())
        }
        try runner.beginEnrolment()
        let request = "Look at the screen, and turn your head a little each way"
        return Stage(.enrolling, request, until: Runner.now + enrolmentSeconds + startSeconds)
    }

    private func finishEnrolment() throws -> Stage {
        try runner().finishEnrolment()
        try runner().save(to: template)
        var file = template
        var values = URLResourceValues()
        values.isExcludedFromBackup = true
        try file.setResourceValues(values)
        return try start()
    }

    private func after(_ decision: Decision) -> Stage {
        nextFrameTime = decision.nextFrameTime
        if decision.state == .locked { return Stage(.locked, "Locked: \(decision.reason?.rawValue ?? "")") }
        return Stage(.watching, "The private content", until: decision.deadline)
    }
}
