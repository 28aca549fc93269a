package faceaa

import java.io.File
import java.io.IOException

/**
 * The C runner; faceaa_runner.h documents each call. Any thread may call it, also to close it.
 * Times are seconds on one clock that counts sleep. Failures throw [FaceAAException].
 *
 * [onnxRuntime] names ONNX Runtime's library, which only a bundle with graphs needs.
 */
class Runner(source: BundleSource, onnxRuntime: String = "libonnxruntime.so") : AutoCloseable {
    constructor(folder: File, onnxRuntime: String = "libonnxruntime.so") :
        this(BundleSource { File(folder, it).readBytes() }, onnxRuntime)

    private var opened = Native.open(
        { name -> try { source.read(name) } catch (missing: IOException) { null } },
        onnxRuntime.encodeToByteArray(),
    )
    private val handle get() = opened.also { check(it != 0L) { "the runner is closed" } }
    private val layout = IntArray(8)
    private val values = DoubleArray(15)

    val hasOwner: Boolean @Synchronized get() = Native.hasOwner(handle)

    @Synchronized fun selfTest() = Native.selfTest(handle)

    /** Whoever enrols becomes the owner, so authenticate them first. */
    @Synchronized fun beginEnrolment(add: Boolean = false) = Native.beginEnrolment(handle, add)

    /** Whether there was a face. */
    @Synchronized fun enrol(frame: Frame, time: Double): Boolean =
        Native.enrol(handle, frame.luma, frame.cb, frame.cr, layoutOf(frame), time)

    @Synchronized fun finishEnrolment(): List<Advice> {
        val bits = Native.finishEnrolment(handle)
        return Advice.values().filter { bits shr it.ordinal and 1 == 1 }
    }

    @Synchronized fun update(frame: Frame, time: Double): Decision {
        Native.update(handle, frame.luma, frame.cb, frame.cr, layoutOf(frame), time, values)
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
        Native.recognise(handle, frame.luma, frame.cb, frame.cr, layoutOf(frame))?.decodeToString()

    /** Whole or not at all, and private. A template is as sensitive as a photo. */
    @Synchronized fun save(file: File, overwrite: Boolean = false, learned: Boolean = false) =
        Native.save(handle, file.path.encodeToByteArray(), overwrite.bit or (learned.bit shl 1))

    @Synchronized fun saveBytes(learned: Boolean = false) = Native.saveBytes(handle, learned.bit shl 1)

    @Synchronized fun load(template: ByteArray) = Native.loadBytes(handle, template)

    @Synchronized fun load(file: File) = Native.load(handle, file.path.encodeToByteArray())

    @Synchronized override fun close() {
        Native.close(opened)
        opened = 0
    }

    private val Boolean.bit get() = if (this) 1 else 0

    private fun layoutOf(frame: Frame) = layout.also {
        it[0] = frame.width
        it[1] = frame.height
        it[2] = frame.stride
        it[3] = frame.rotation
        it[4] = frame.mirrored.bit
        it[5] = frame.limitedRange.bit
        it[6] = frame.chromaStride
        it[7] = frame.chromaStep
    }

    private fun whole(index: Int) = values[index].toInt()

    private fun decision() = Decision(
        time = values[0],
        state = State.values()[whole(1)],
        reason = Reason.values()[whole(2)],
        pending = Reason.values()[whole(12)],
        guest = whole(13) != 0,
        objection = Objection.values()[whole(14)],
        deadline = values[3],
        nextFrameTime = values[4],
        suspicion = values[5],
        otherFaces = whole(6),
        status = Status.values()[whole(7)],
        box = if (whole(10) > 0) Box(whole(8), whole(9), whole(10), whole(11)) else null,
    )
}
