package faceaa

import java.io.File

internal const val ONNX_RUNTIME = "libonnxruntime.so"
private const val GUEST = -2

/**
 * The C runner, which [Guard] drives for most apps; faceaa_runner.h documents each call. Any thread
 * may call it, also to close it.
 * Times are seconds on one clock that counts sleep. Failures throw [FaceAAException].
 *
 * [onnxRuntime] names ONNX Runtime's library, which only a bundle with .onnx files needs.
 */
class Runner(source: BundleSource, onnxRuntime: String = ONNX_RUNTIME) : AutoCloseable {
    constructor(folder: File, onnxRuntime: String = ONNX_RUNTIME) :
        this(BundleSource { File(folder, it).readBytes() }, onnxRuntime)

    private var opened = Native.open(Native.lenient(source), onnxRuntime.encodeToByteArray())
    private val handle get() = opened.also { check(it != 0L) { "the runner is closed" } }
    private val values = DoubleArray(16)

    val hasOwner: Boolean @Synchronized get() = Native.hasOwner(handle)

    @Synchronized fun selfTest() = Native.selfTest(handle)

    /**
     * Whoever enrols becomes the only owner, so authenticate them first. With [add] it builds on the first
     * owner, and the others stay; with [insist] too, the new look need not be recognised.
     */
    @JvmOverloads @Synchronized fun beginEnrolment(add: Boolean = false, insist: Boolean = false) {
        Native.beginEnrolment(handle, add)
        if (insist) Native.insist(handle)
    }

    @Synchronized fun cancelEnrolment() = Native.cancelEnrolment(handle)

    /** What to ask for now, or null when it is time to finish. */
    @Synchronized fun pose(time: Double): Pose? = Pose.values().getOrNull(Native.pose(handle, time))

    /** Whether there was a face. */
    @Synchronized fun enrol(frame: Frame, time: Double): Boolean =
        Native.enrol(handle, frame.luma, frame.cb, frame.cr, frame.layout, time)

    @Synchronized fun finishEnrolment(): List<Advice> = adviceOf(Native.finishEnrolment(handle))

    @Synchronized fun update(frame: Frame, time: Double): Decision {
        Native.update(handle, frame.luma, frame.cb, frame.cr, frame.layout, time, values)
        return decision()
    }

    /** Call it from a timer, so that a hung camera locks. */
    @Synchronized fun tick(time: Double): Decision {
        Native.tick(handle, time, values)
        return decision()
    }

    /**
     * The host has unlocked again. If the system has just authenticated the user, pass [vouched]: the
     * first clear face of the next five seconds is then trusted too, until the next reset.
     */
    @JvmOverloads @Synchronized fun reset(vouched: Boolean = false) = Native.reset(handle, vouched)

    /** The recogniser's best match, or null with no face or under its threshold. */
    @Synchronized fun recognise(frame: Frame): String? =
        Native.recognise(handle, frame.luma, frame.cb, frame.cr, frame.layout)?.decodeToString()

    /** Whole or not at all, and private. A template is as sensitive as a photo. */
    @Synchronized fun save(file: File, overwrite: Boolean = false, learned: Boolean = false) =
        Native.save(handle, file.path.encodeToByteArray(), overwrite.bit or (learned.bit shl 1))

    @Synchronized fun saveBytes(learned: Boolean = false) = Native.saveBytes(handle, learned.bit shl 1)

    @Synchronized fun load(template: ByteArray) = Native.loadBytes(handle, template, false)

    @Synchronized fun load(file: File) = Native.load(handle, file.path.encodeToByteArray(), false)

    /** One more person who shares the device, up to eight. The session goes on, so a lock holds. */
    @Synchronized fun addOwner(template: ByteArray) = Native.loadBytes(handle, template, true)

    @Synchronized fun addOwner(file: File) = Native.load(handle, file.path.encodeToByteArray(), true)

    @Synchronized override fun close() {
        Native.close(opened)
        opened = 0
    }

    private fun whole(index: Int) = values[index].toInt()

    private fun decision() = Decision(
        time = values[0],
        state = State.values()[whole(1)],
        reason = Reason.values()[whole(2)],
        pending = Reason.values()[whole(12)],
        guest = whole(13) == GUEST,
        person = whole(13).takeIf { it >= 0 },
        warning = Warning.values()[whole(15)],
        objection = Objection.values()[whole(14)],
        deadline = values[3],
        nextFrameTime = values[4],
        suspicion = values[5],
        otherFaces = whole(6),
        status = Status.values()[whole(7)],
        box = if (whole(10) > 0) Box(whole(8), whole(9), whole(10), whole(11)) else null,
    )
}
