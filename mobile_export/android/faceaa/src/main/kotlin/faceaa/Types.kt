package faceaa

import java.nio.ByteBuffer

// The enums are in the order of the C headers'.
enum class State { UNSURE, OWNER, ABSENT, LOCKED }

enum class Reason { NONE, STRANGER, SPOOF, ABSENT, UNVERIFIED, CAMERA }

enum class Objection { NONE, SCREEN, NO_COLOR, SPOOF_MODEL, FRAME_RATE }

enum class Mode { LOCKED, STARTING, ENROLLING, WATCHING }

enum class Pose {
    STRAIGHT, LEFT, RIGHT, UP, DOWN;

    /** The request, in English. */
    val text: String get() = Native.text('P', ordinal).decodeToString()
}

/** What would put off a lock that is near. */
enum class Warning {
    NONE, LOOK, BLINK, CAMERA, GOOD_LIGHT, COLOR, NEARER, FRAME_RATE;

    /** The request, in English. */
    val text: String get() = Native.text('W', ordinal).decodeToString()
}

enum class Advice {
    DARK, SMALL, SHORT, DISTANT, DROPPED, COVERED, OTHER_FACE, POSES;

    /** In English, for the person who has just enrolled. */
    val text: String get() = Native.text('A', ordinal).decodeToString()
}

internal fun adviceOf(bits: Int) = Advice.values().filter { bits shr it.ordinal and 1 == 1 }

internal val Boolean.bit get() = if (this) 1 else 0

enum class Status {
    OK, ARGUMENT, MEMORY, KIND, DAMAGED, NEWER, LIMIT, MISMATCH, CALLBACK, NO_FACE, TWO_PEOPLE, FILE
}

class FaceAAException(val status: Status, message: String) : Exception(message)

/** Gives a file of the bundle, or null if there is none. */
fun interface BundleSource {
    fun read(name: String): ByteArray?
}

/**
 * A camera's planes, as direct buffers that start at the first sample. [rotation] is the degrees
 * clockwise that make it upright. The 4:2:0 chroma is optional.
 */
class Frame(
    val luma: ByteBuffer,
    val width: Int,
    val height: Int,
    val stride: Int = width,
    val rotation: Int = 0,
    val mirrored: Boolean = false,
    val limitedRange: Boolean = false,
    val cb: ByteBuffer? = null,
    val cr: ByteBuffer? = null,
    val chromaStride: Int = 0,
    val chromaStep: Int = 1,
) {
    internal val layout
        get() = intArrayOf(width, height, stride, rotation, mirrored.bit, limitedRange.bit, chromaStride, chromaStep)
}

/** In the upright frame's pixels. */
data class Box(val x: Int, val y: Int, val width: Int, val height: Int)

data class Decision(
    val time: Double,
    val state: State,
    val reason: Reason,
    /** When it locks if nothing more is seen; once locked, when it did. */
    val deadline: Double,
    /** Frames before this may be skipped. */
    val nextFrameTime: Double,
    /** From 0 to 1, where it locks. */
    val suspicion: Double,
    val otherFaces: Int,
    /** Not OK if the frame could not be used. It then earned no trust, but its time passed. */
    val status: Status,
    val box: Box?,
    /** Why it locks at the deadline, if the view stays as it is. */
    val pending: Reason = reason,
    /** The state is OWNER for a vouched guest, whom the template does not verify. */
    val guest: Boolean = false,
    /** What a spoof check holds against the face, which is not verified meanwhile. */
    val objection: Objection = Objection.NONE,
    /** In the state OWNER, that owner's place in the order in which they were added. */
    val person: Int? = null,
    val warning: Warning = Warning.NONE,
)

/** What the app should show. Show what it guards only while [mode] is WATCHING. */
data class Stage(
    val mode: Mode = Mode.LOCKED,
    /** In English: the cause of the lock, the pose or the warning. It may be empty. */
    val text: String = "",
    /** Why the session locked, if it did. */
    val reason: Reason = Reason.NONE,
    /** The spoof check that was the cause, if one was. */
    val objection: Objection = Objection.NONE,
    /** What failed, if a failure locked it. */
    val status: Status = Status.OK,
    /** What to ask for, while enrolling. */
    val pose: Pose? = null,
    val warning: Warning = Warning.NONE,
    /** From an enrolment until the next lock. */
    val advice: List<Advice> = emptyList(),
    /** Who is recognised just now. */
    val owner: String? = null,
    /** Whoever unlocked is trusted until the next lock, but is no owner. Offer to add a look. */
    val guest: Boolean = false,
)
