package faceaa

import android.os.Handler
import android.os.SystemClock
import androidx.activity.ComponentActivity
import androidx.camera.core.CameraSelector
import androidx.camera.core.ImageAnalysis
import androidx.camera.core.ImageProxy
import androidx.camera.lifecycle.ProcessCameraProvider
import java.util.concurrent.Future

internal fun now() = SystemClock.elapsedRealtimeNanos() / 1e9

/** Gives the front camera's frames to [guard], on [worker]. */
internal class FrontCamera(private val activity: ComponentActivity, private val guard: Guard, worker: Handler) {
    private val analysis = ImageAnalysis.Builder().build() // 640x480 YUV, and only the latest frame
    private var cameras: Future<ProcessCameraProvider> = ProcessCameraProvider.getInstance(activity)
    private var bound: ProcessCameraProvider? = null

    init {
        analysis.setAnalyzer({ worker.post(it) }) { image -> image.use(::analyse) }
    }

    /** Call it often, on the main thread. It locks if there is no camera to be had. */
    fun run(isWanted: Boolean) {
        if (!isWanted) {
            bound?.unbind(analysis)
            bound = null
            return
        }
        activity.window.decorView.display?.let { analysis.targetRotation = it.rotation }
        if (bound != null || !cameras.isDone) return
        try {
            bound = cameras.get().apply { bindToLifecycle(activity, CameraSelector.DEFAULT_FRONT_CAMERA, analysis) }
        } catch (failure: Exception) {
            guard.lock("The front camera could not be opened: ${failure.message}")
            cameras = ProcessCameraProvider.getInstance(activity) // the next unlock tries again
        }
    }

    /** Cameras stamp their frames by either of two clocks. */
    private fun timeOf(image: ImageProxy): Double {
        val ages = listOf(SystemClock.elapsedRealtimeNanos(), System.nanoTime()).map { (it - image.imageInfo.timestamp) / 1e9 }
        return now() - (ages.firstOrNull { it in 0.0..1.0 } ?: 0.0)
    }

    private fun analyse(image: ImageProxy) {
        val (luma, cb, cr) = image.planes
        val frame = Frame(
            luma.buffer, image.width, image.height, luma.rowStride, image.imageInfo.rotationDegrees,
            cb = cb.buffer, cr = cr.buffer, chromaStride = cb.rowStride, chromaStep = cb.pixelStride,
        )
        guard.look(frame, timeOf(image))
    }
}
