package faceaa

import android.content.Context
import android.os.Handler
import android.os.HandlerThread
import android.os.Looper
import android.view.WindowManager
import androidx.activity.ComponentActivity
import androidx.lifecycle.DefaultLifecycleObserver
import androidx.lifecycle.LifecycleOwner
import java.io.File

private const val TICK_SECONDS = 0.19 // so every second refresh
private const val REFRESH_MILLISECONDS = 100L

/**
 * Guards an activity with the front camera. Make one in `onCreate`, and use it on the main thread, where
 * [onStage] gets the stage at each start and each change.
 *
 * It starts locked, only the device's credential unlocks it, and the camera only locks it. An app's
 * activities share one lock, which closes when the last of them leaves the screen. It blocks screenshots,
 * and the picture in the app switcher.
 *
 * The bundle is the assets' folder `faceaa`.
 */
class FaceLock(private val activity: ComponentActivity, private val onStage: (Stage) -> Unit) {
    private val shared = Shared.of(activity)
    private val guard = shared.guard
    private val main = Handler(Looper.getMainLooper())
    private val camera = FrontCamera(activity, guard, shared.worker)
    private val refresher = Runnable { refresh() }
    private var shown: Stage? = null
    private var isStarted = false
    private var nextTickTime = 0.0

    /** The heading of the system's credential prompt. */
    var title = "Unlock"

    val stage: Stage get() = guard.stage

    /** Their names. It reads a folder. */
    val owners: List<String> get() = guard.owners

    init {
        activity.window.addFlags(WindowManager.LayoutParams.FLAG_SECURE)
        activity.lifecycle.addObserver(object : DefaultLifecycleObserver {
            override fun onStart(owner: LifecycleOwner) {
                shared.startedCount++
                isStarted = true
                shown = null
                refresh()
            }

            // In the background there is no camera, so nobody can vouch for whoever comes back.
            override fun onStop(owner: LifecycleOwner) {
                isStarted = false
                val hasLeft = --shared.startedCount == 0 && !activity.isChangingConfigurations
                if (hasLeft && stage.mode != Mode.LOCKED) guard.lock()
                refresh()
            }
        })
    }

    // Before Android 11 the credential's answer comes as the activity starts again. Observers are told in
    // the order of their making, so this must follow the one above, or it would find `isStarted` false.
    private val gate = Gate(activity) { if (stage.mode == Mode.LOCKED) lock(it) }

    /** Asks for the camera and the credential, and then watches. With no owner yet, it first enrols one. */
    fun unlock() = authenticated { guard.unlock() }

    /** The same, but it enrols [name]: one more owner, or another look of a known one, who with [replace] starts again. */
    @JvmOverloads fun enrol(name: String, replace: Boolean = false) = authenticated { guard.enrol(name, replace) }

    /** Asks for the credential, deletes that owner's template, and locks. */
    fun forget(name: String) = authenticated {
        guard.forget(name)
        shown = null // the owners have changed, even if the stage has not
    }

    @JvmOverloads fun lock(text: String = "") {
        guard.lock(text)
        refresh()
    }

    private fun authenticated(action: () -> Unit) = gate.ask(title) {
        if (isStarted) action()
        nextTickTime = 0.0
        refresh()
    }

    private fun refresh() {
        main.removeCallbacks(refresher)
        if (isStarted) main.postDelayed(refresher, REFRESH_MILLISECONDS)
        if (isStarted && now() >= nextTickTime) {
            nextTickTime = now() + TICK_SECONDS
            shared.tick()
        }
        camera.run(isStarted && stage.mode != Mode.LOCKED)
        // Nothing follows the stage while the activity is stopped, so it is told that it is locked.
        val present = stage.takeIf { isStarted || it.mode == Mode.LOCKED } ?: Stage()
        if (present != shown) onStage(present.also { shown = it })
    }
}

/** It outlives the activities, so that a turn of the screen does not lock. */
internal class Shared private constructor(context: Context) {
    val guard = Guard(
        { name -> context.assets.open("faceaa/$name").use { it.readBytes() } },
        File(context.noBackupFilesDir, "faceaa"),
        now = ::now,
    )
    val worker = Handler(HandlerThread("faceaa").apply { start() }.looper)
    var startedCount = 0
    private val ticker = Runnable { guard.tick() }

    fun tick() {
        worker.removeCallbacks(ticker) // a slow worker must not build up a queue
        worker.post(ticker)
    }

    companion object {
        private var only: Shared? = null

        fun of(context: Context) = only ?: Shared(context.applicationContext).also { only = it }
    }
}
