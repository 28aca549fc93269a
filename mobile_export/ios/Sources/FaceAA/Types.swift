import CFaceAA
import Foundation

#if canImport(CoreGraphics)
    import CoreGraphics
#endif

public struct FaceAAError: LocalizedError, Equatable {
    /// A faceaa_status.
    public let code: UInt32
    public let errorDescription: String?

    init(_ status: faceaa_status, _ text: String? = nil) {
        code = status.rawValue
        errorDescription = text ?? String(cString: faceaa_status_text(status))
    }
}

public struct Advice: OptionSet, Sendable {
    public let rawValue: UInt32
    public init(rawValue: UInt32) { self.rawValue = rawValue }

    public static let dark = Advice(rawValue: UInt32(FACEAA_ADVICE_DARK))
    public static let small = Advice(rawValue: UInt32(FACEAA_ADVICE_SMALL))
    public static let short = Advice(rawValue: UInt32(FACEAA_ADVICE_SHORT))
    public static let distant = Advice(rawValue: UInt32(FACEAA_ADVICE_DISTANT))
    public static let dropped = Advice(rawValue: UInt32(FACEAA_ADVICE_DROPPED))
    public static let covered = Advice(rawValue: UInt32(FACEAA_ADVICE_COVERED))
    public static let otherFace = Advice(rawValue: UInt32(FACEAA_ADVICE_OTHER_FACE))
    public static let poses = Advice(rawValue: UInt32(FACEAA_ADVICE_POSES))

    /// In English, for the person who has just enrolled.
    public var texts: [String] {
        (0..<UInt32.bitWidth).map { String(cString: faceaa_advice_text(rawValue & (1 << $0))) }.filter { !$0.isEmpty }
    }
}

// These two have the numbers of the C headers'.
public enum Pose: UInt32, Sendable {
    case straight, left, right, up, down

    /// The request, in English.
    public var text: String { String(cString: faceaa_pose_text(faceaa_pose(rawValue))) }
}

/// What would put off a lock that is near.
public enum Warning: UInt32, Sendable {
    case look = 1, blink, camera, goodLight, color, nearer, frameRate

    /// The request, in English.
    public var text: String { String(cString: faceaa_warning_text(faceaa_warning(rawValue))) }
}

/// What the app should show. Show what it guards only while `mode` is `watching`.
public struct Stage: Equatable, Sendable {
    public enum Mode: UInt32, Sendable { case locked, starting, enrolling, watching }

    public private(set) var mode = Mode.locked
    /// In English: the cause of the lock, the pose or the warning. It may be empty.
    public private(set) var text = ""
    /// Why the session locked, if it did.
    public private(set) var reason: Decision.Reason?
    /// The spoof check that was the cause, if one was.
    public private(set) var objection: Decision.Objection?
    /// What failed, if a failure locked it.
    public private(set) var error: FaceAAError?
    /// What to ask for, while enrolling.
    public private(set) var pose: Pose?
    public private(set) var warning: Warning?
    /// From an enrolment until the next lock.
    public private(set) var advice: Advice = []
    /// Who is recognised just now.
    public private(set) var owner: String?
    /// Whoever unlocked is trusted until the next lock, but is no owner. Offer to add a look.
    public private(set) var guest = false

    /// Locked.
    public init() {}

    init(lockedBy failure: Error) {
        text = failure.localizedDescription
        error = failure as? FaceAAError ?? FaceAAError(FACEAA_ERROR_FILE, text)
    }

    init(_ made: faceaa_stage) {
        mode = Mode(rawValue: made.mode.rawValue) ?? .locked
        text = string(of: made.text)
        reason = Decision.Reason(rawValue: String(cString: faceaa_reason_name(made.reason)))
        objection = Decision.Objection(rawValue: String(cString: faceaa_objection_name(made.objection)))
        error = made.status == FACEAA_OK ? nil : FaceAAError(made.status, text)
        pose = Pose(rawValue: made.pose.rawValue)
        warning = Warning(rawValue: made.warning.rawValue)
        advice = Advice(rawValue: made.advice)
        owner = made.owner.text.0 == 0 ? nil : string(of: made.owner.text)
        guest = made.guest != 0
    }
}

public struct Decision: Sendable {
    public enum State: String, Sendable { case unsure, owner, absent, locked }
    public enum Reason: String, Sendable { case stranger, spoof, absent, unverified, camera }
    public enum Objection: String, Sendable { case screen, noColor = "no_color", spoofModel = "spoof_model", frameRate = "frame_rate" }

    public let time: Double
    public let state: State
    public let reason: Reason?
    /// Why it locks at the deadline, if the view stays as it is.
    public let pending: Reason
    /// What a spoof check holds against the face, which is not verified meanwhile.
    public let objection: Objection?
    /// The state is `owner` for a vouched guest, whom the template does not verify.
    public let guest: Bool
    /// In the state `owner`, that owner's place in the order in which they were added.
    public let person: Int?
    public let warning: Warning?
    /// When it locks if nothing more is seen; once locked, when it did.
    public let deadline: Double
    /// Frames before this may be skipped.
    public let nextFrameTime: Double
    /// From 0 to 1, where it locks.
    public let suspicion: Float
    public let otherFaces: Int
    /// In the upright frame's pixels.
    public let box: CGRect?
    /// Why the frame could not be used. It then earned no trust, but its time passed.
    public let error: FaceAAError?

    init(_ made: faceaa_decision, _ near: faceaa_warning, _ status: faceaa_status = FACEAA_OK) {
        let face = made.face.box
        time = made.time
        state = State(rawValue: String(cString: faceaa_state_name(made.state))) ?? .locked
        reason = Reason(rawValue: String(cString: faceaa_reason_name(made.reason)))
        pending = Reason(rawValue: String(cString: faceaa_reason_name(made.pending))) ?? .unverified
        objection = Objection(rawValue: String(cString: faceaa_objection_name(made.objection)))
        guest = Int(made.person) == FACEAA_GUEST
        person = made.person < 0 ? nil : Int(made.person)
        warning = Warning(rawValue: near.rawValue)
        deadline = made.deadline
        nextFrameTime = made.next_frame_time
        suspicion = made.suspicion
        otherFaces = Int(made.other_count)
        box = made.has_face == 0 ? nil : CGRect(x: Int(face.x), y: Int(face.y), width: Int(face.width), height: Int(face.height))
        error = status == FACEAA_OK ? nil : FaceAAError(status)
    }
}
