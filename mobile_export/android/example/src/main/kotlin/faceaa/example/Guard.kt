package faceaa.example

import faceaa.Decision
import faceaa.Frame
import faceaa.Runner
import faceaa.State
import java.io.File
import java.util.concurrent.atomic.AtomicReference

private const val START_SECONDS = 5.0 // to open the bundle, or to finish an enrolment
private const val ENROLMENT_SECONDS = 4.0
private const val GRACE_SECONDS = 0.5 // for a tick to give the reason first

enum class Mode { LOCKED, STARTING, ENROLLING, WATCHING }

class Stage(val mode: Mode, val text: String = "", val deadline: Double = Double.POSITIVE_INFINITY)

/**
 * What the app may show. Every stage but the lock ends at its deadline, so a worker that hangs, dies
 * or sleeps leaves the app locked.
 *
 * One worker thread calls [tick], [look] and [close]. Any thread may use the rest, which never waits.
 */
class Guard(private val template: File, private val now: () -> Double, open: () -> Runner) : AutoCloseable {
    private val locked = Stage(Mode.LOCKED, "Locked")
    private val held = AtomicReference(locked)
    private val opened = lazy(open)
    private val runner by opened
    private var isTested = false
    private var nextFrameTime = 0.0

    val stage: Stage get() = held.updateAndGet { if (now() < it.deadline + GRACE_SECONDS) it else locked }

    fun lock() = held.set(locked)

    /** Call it only once the user has given their credential. */
    fun unlock() = held.set(Stage(Mode.STARTING, deadline = now() + START_SECONDS))

    fun tick() = step { before ->
        when (before.mode) {
            Mode.LOCKED -> before
            Mode.STARTING -> start()
            Mode.ENROLLING -> if (now() < before.deadline - START_SECONDS) before else finishEnrolment()
            Mode.WATCHING -> after(runner.tick(now()))
        }
    }

    fun look(frame: Frame, time: Double) = step { before ->
        if (before.mode == Mode.ENROLLING) runner.enrol(frame, time)
        if (before.mode == Mode.WATCHING && time >= nextFrameTime) after(runner.update(frame, time)) else before
    }

    override fun close() {
        lock()
        if (opened.isInitialized()) runner.close()
    }

    private fun step(next: (Stage) -> Stage) {
        val before = stage
        val result = runCatching { next(before) }.getOrElse { Stage(Mode.LOCKED, "Locked: ${it.message}") }
        held.compareAndSet(before, result) // so that no late result undoes a lock
    }

    private fun start(): Stage {
        if (!isTested) runner.selfTest()
        isTested = true
        if (!runner.hasOwner && template.exists()) runner.load(template)
        if (runner.hasOwner) {
            runner.reset(vouched = true)
            return after(runner.tick(now()))
        }
        runner.beginEnrolment()
        val request = "Look at the screen, and turn your head a little each way"
        return Stage(Mode.ENROLLING, request, now() + ENROLMENT_SECONDS + START_SECONDS)
    }

    private fun finishEnrolment(): Stage {
        runner.finishEnrolment()
        runner.save(template)
        return start()
    }

    private fun after(decision: Decision): Stage {
        nextFrameTime = decision.nextFrameTime
        if (decision.state == State.LOCKED) return Stage(Mode.LOCKED, "Locked: ${decision.reason.name.lowercase()}")
        return Stage(Mode.WATCHING, "The private content", decision.deadline)
    }
}
