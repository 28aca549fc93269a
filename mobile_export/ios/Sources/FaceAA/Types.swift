import CFaceAA
import CoreGraphics
import Foundation

public struct FaceAAError: LocalizedError {
    /// A faceaa_status.
    public let code: UInt32
    public let errorDescription: String?

    init(_ status: faceaa_status, _ text: String? = nil) {
        code = status.rawValue
        errorDescription = text ?? String(cString: faceaa_status_text(status))
    }
}

public struct Advice: OptionSet {
    public let rawValue: UInt32
    public init(rawValue: UInt32) { self.rawValue = rawValue }

    public static let dark = Advice(rawValue: UInt32(FACEAA_ADVICE_DARK))
    public static let small = Advice(rawValue: UInt32(FACEAA_ADVICE_SMALL))
    public static let short = Advice(rawValue: UInt32(FACEAA_ADVICE_SHORT))
    public static let distant = Advice(rawValue: UInt32(FACEAA_ADVICE_DISTANT))
    public static let dropped = Advice(rawValue: UInt32(FACEAA_ADVICE_DROPPED))
    public static let covered = Advice(rawValue: UInt32(FACEAA_ADVICE_COVERED))
    public static let otherFace = Advice(rawValue: UInt32(FACEAA_ADVICE_OTHER_FACE))
}

public struct Decision {
    public enum State: String { case unsure, owner, absent, locked }
    public enum Reason: String { case stranger, spoof, absent, unverified, camera }
    public enum Objection: String { case screen, noColor = "no_color", spoofModel = "spoof_model", frameRate = "frame_rate" }

    public let time: Double
    public let state: State
    public let reason: Reason?
    /// Why it locks at the deadline, if the view stays as it is.
    public let pending: Reason
    /// What a spoof check holds against the face, which is not verified meanwhile.
    public let objection: Objection?
    /// The state is `owner` for a vouched guest, whom the template does not verify.
    public let guest: Bool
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

    init(_ made: faceaa_decision, _ status: faceaa_status = FACEAA_OK) {
        let face = made.face.box
        time = made.time
        state = State(rawValue: String(cString: faceaa_state_name(made.state))) ?? .locked
        reason = Reason(rawValue: String(cString: faceaa_reason_name(made.reason)))
        pending = Reason(rawValue: String(cString: faceaa_reason_name(made.pending))) ?? .unverified
        objection = Objection(rawValue: String(cString: faceaa_objection_name(made.objection)))
        guest = Int(made.person) == FACEAA_GUEST
        deadline = made.deadline
        nextFrameTime = made.next_frame_time
        suspicion = made.suspicion
        otherFaces = Int(made.other_count)
        box = made.has_face == 0 ? nil : CGRect(x: Int(face.x), y: Int(face.y), width: Int(face.width), height: Int(face.height))
        error = status == FACEAA_OK ? nil : FaceAAError(status)
    }
}
