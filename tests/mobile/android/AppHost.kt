// Uses the example app as a person would, over stand-ins.txt.
import android.os.Build
import android.os.SystemClock
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.TextView
import androidx.camera.core.ImageInfo
import androidx.camera.core.ImageProxy
import androidx.camera.core.Plane
import device.Device
import faceaa.*
import faceaa.example.MainActivity
import java.io.File
import java.nio.ByteBuffer

private const val PRIVATE = "The private content"

private val MainActivity.views get() = (content as LinearLayout).children.map { it as TextView }
private val MainActivity.text get() = views[0].text.toString()

private fun MainActivity.shows(words: String) = check(words in text) { "\"$words\" is not in \"$text\"" }

private fun MainActivity.press(label: String, name: String = "owner", passes: Boolean = true) {
    views.filterIsInstance<EditText>().single().text = name
    views.single { it.text.startsWith(label) }.let { it.click(it) }
    val prompt = Device.prompt.also { Device.prompt = null } ?: return
    val isActivity = Build.VERSION.SDK_INT < Build.VERSION_CODES.R // which covers the app's own
    if (isActivity) stop()
    prompt(passes)
    if (isActivity) start()
}

/** The front camera. It adds noise, since a frame that comes twice is taken for a dead camera's. */
private class Camera(private val fps: Int) {
    private val random = java.util.Random(0)

    /** Gives each text that was shown. */
    fun MainActivity.sees(frames: List<Frame>, seconds: Int, every: Int = 1): List<String> = List(seconds * fps) { index ->
        Device.pass(1000L / fps)
        if (index % every == 0) Device.cameraUsers.lastOrNull()?.let { user ->
            val turn = index % (2 * frames.size)
            val image = imageOf(frames[minOf(turn, 2 * frames.size - 1 - turn)])
            user.deliver(image)
            Device.pass(0)
            check(image.isClosed)
        }
        text
    }.distinct()

    private fun imageOf(frame: Frame): ImageProxy {
        val samples = ByteArray(frame.luma.capacity()).also { frame.luma.duplicate().clear().get(it) }
        val noise = ByteArray(samples.size).also(random::nextBytes)
        for (at in samples.indices) samples[at] = (samples[at].toInt() xor (noise[at].toInt() and 1)).toByte()
        val gray = ByteArray(frame.width * frame.height / 2) { -128 }
        val (luma, chroma) = listOf(samples, gray).map { ByteBuffer.allocateDirect(it.size).put(it) }
        val planes = arrayOf(Plane(luma, frame.stride, 1), Plane(chroma, frame.width, 2), Plane(chroma, frame.width, 2))
        return ImageProxy(planes, frame.width, frame.height, ImageInfo(SystemClock.elapsedRealtimeNanos(), 0))
    }
}

private fun opened() = MainActivity().apply { create(); start() }

fun checkApp(bundle: File, files: File, owner: List<Frame>, other: List<Frame>, fps: Int) = with(Camera(fps)) {
    Device.bundle = bundle
    Device.files = files
    var app = opened()
    check(app.window.flags != 0)

    Device.allowsCamera = false
    app.press("Unlock")
    app.shows("Allow the camera")
    Device.allowsCamera = true
    Device.hasScreenLock = false
    app.press("Unlock")
    app.shows("Set a screen lock")
    Device.hasScreenLock = true
    Device.hasCamera = false
    app.press("Unlock")
    app.shows("could not be opened")
    Device.hasCamera = true
    app.press("Unlock", passes = false)
    check(app.sees(owner, 1).all { it.startsWith("Locked") } && Device.cameraUsers.isEmpty())

    app.press("Unlock")
    check(app.sees(owner, 36, every = 5).containsAll(Pose.values().map { it.text }))
    app.sees(owner, 3)
    listOf(PRIVATE, "Hello, owner", Advice.POSES.text).forEach { app.shows(it) }

    app.isChangingConfigurations = true // the screen is turned
    app.stop()
    app = opened()
    app.window.decorView.display!!.rotation = 1
    check(app.sees(owner, 1).all { PRIVATE in it } && Device.cameraUsers.single().targetRotation == 1)
    val next = opened() // another of the app's activities
    app.stop()
    check(PRIVATE !in app.text)
    app = next
    check(app.sees(owner, 1).all { PRIVATE in it })

    val nobody = listOf(Frame(ByteBuffer.allocateDirect(owner[0].width * owner[0].height), owner[0].width, owner[0].height))
    check(app.sees(nobody, 11).any { Warning.LOOK.text in it })
    app.shows("Locked")
    check(Device.cameraUsers.isEmpty())

    Build.VERSION.SDK_INT = 24
    app.press("Unlock", passes = false)
    app.shows("Locked")
    app.press("Unlock")
    app.sees(other, 5)
    app.shows("You are not recognised")
    app.press("Add this owner", "Zo\u00eb")
    app.sees(other, 36, every = 15)
    app.sees(other, 4)
    app.shows("Hello, Zo\u00eb")

    Build.VERSION.SDK_INT = 36
    app.views.single { it.text == "Unlock" }.let { it.click(it) }
    app.stop() // the app leaves the screen, and only then is the credential given
    Device.prompt!!(true)
    Device.pass(100)
    check(Device.cameraUsers.isEmpty() && Device.jobs.isEmpty())
    app.start()
    app.shows("Owners: Zo\u00eb, owner")
    app.press("Forget", "Zo\u00eb")
    app.shows("Owners: owner")
    app.press("Unlock")
    app.sees(owner, 6)
    app.sees(other, 4)
    app.shows("not an owner's")
}

fun checkGuard(bundle: File, files: File) {
    var whileOpening = {}
    val guard = Guard({ whileOpening(); bundle.resolve(it).readBytes() }, files) { 0.0 }
    whileOpening = { throw OutOfMemoryError("no room") }
    guard.unlock()
    guard.tick()
    check(guard.stage.mode == Mode.LOCKED && "no room" in guard.stage.text)
    whileOpening = { guard.lock("left") } // the worker's late result must not undo this
    guard.enrol("ann")
    guard.tick()
    check(guard.stage == Stage(text = "left"))
    guard.enrol("ann")
    guard.tick()
    check(guard.stage.pose == Pose.STRAIGHT)
    guard.close()
    guard.close()
    guard.unlock()
    check(guard.stage == Stage())
}
