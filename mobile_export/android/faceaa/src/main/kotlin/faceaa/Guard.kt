package faceaa

import java.io.File
import java.util.concurrent.locks.ReentrantReadWriteLock
import kotlin.concurrent.write

/**
 * All of a locking app but its camera, its credential prompt and its screen; faceaa_guard.h documents
 * each call. [FaceLock] adds the first two.
 *
 * A worker thread calls [tick] and [look]. Any thread may use the rest, and only [close] waits for the
 * worker. A failure locks, and shows in [stage]; so does use after [close].
 *
 * [folder] keeps the owners' templates, so keep it out of backups. [now] gives seconds on a clock that
 * counts sleep.
 */
class Guard(
    source: BundleSource,
    folder: File,
    onnxRuntime: String = ONNX_RUNTIME,
    private val now: () -> Double,
) : AutoCloseable {
    private val source = Native.lenient(source)
    private val closing = ReentrantReadWriteLock()
    private var handle = Native.guardCreate(folder.path.encodeToByteArray(), onnxRuntime.encodeToByteArray())

    /** Ask about ten times a second. */
    val stage: Stage
        get() {
            val values = IntArray(8)
            val lines = unlessClosed { Native.guardStage(handle, now(), values) } ?: return Stage()
            val (owner, text) = lines.decodeToString().split('\n', limit = 2)
            return Stage(
                mode = Mode.values()[values[0]],
                text = text,
                reason = Reason.values()[values[1]],
                objection = Objection.values()[values[2]],
                status = Status.values()[values[3]],
                pose = Pose.values().getOrNull(values[4]),
                warning = Warning.values()[values[5]],
                advice = adviceOf(values[6]),
                owner = owner.ifEmpty { null },
                guest = values[7] != 0,
            )
        }

    /** Their names. It reads the folder. */
    val owners: List<String>
        get() = unlessClosed { Native.guardOwners(handle).decodeToString().split('\n').dropLast(1) }.orEmpty()

    /** Call it about four times a second, while locked too. */
    @Synchronized fun tick() {
        try {
            unlessClosed { Native.guardTick(handle, source, now()) }
        } catch (failure: Throwable) { // of the source; it must not end the caller's timer
            lock(failure.toString())
        }
    }

    /** Give it every frame, with its time on the clock of [now]. */
    fun look(frame: Frame, time: Double) {
        unlessClosed { Native.guardLook(handle, frame.luma, frame.cb, frame.cr, frame.layout, time) }
    }

    @JvmOverloads fun lock(text: String = "") {
        unlessClosed { Native.guardLock(handle, text.encodeToByteArray()) }
    }

    /** Only once the user has given their credential. With no owner yet, it enrols one. */
    fun unlock() {
        unlessClosed { Native.guardUnlock(handle, now()) }
    }

    /**
     * Only once the user has given their credential. A new [name] is one more owner. A known one gains a
     * look, or with [replace] starts again from nothing.
     */
    @JvmOverloads fun enrol(name: String, replace: Boolean = false) {
        unlessClosed { Native.guardEnrol(handle, name.encodeToByteArray(), replace, now()) }
    }

    /** Only once the user has given their credential. It deletes that owner's template, and locks. */
    fun forget(name: String) {
        unlessClosed { Native.guardForget(handle, name.encodeToByteArray()) }
    }

    override fun close() = closing.write {
        if (handle != 0L) Native.guardClose(handle)
        handle = 0
    }

    private inline fun <T> unlessClosed(call: () -> T): T? {
        if (!closing.readLock().tryLock()) return null
        try {
            return if (handle == 0L) null else call()
        } finally {
            closing.readLock().unlock()
        }
    }
}
