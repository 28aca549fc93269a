package faceaa

import android.Manifest
import android.app.Activity
import android.app.KeyguardManager
import android.hardware.biometrics.BiometricManager.Authenticators
import android.hardware.biometrics.BiometricPrompt
import android.os.Build
import android.os.CancellationSignal
import androidx.activity.ComponentActivity
import androidx.activity.result.contract.ActivityResultContracts.RequestPermission
import androidx.activity.result.contract.ActivityResultContracts.StartActivityForResult

/** Asks for the camera's permission, and then for the device's credential. [refuse] is told why it cannot. */
internal class Gate(private val activity: ComponentActivity, private val refuse: (String) -> Unit) {
    private class Request(val title: String, val action: () -> Unit)

    private var request: Request? = null

    private val permission = activity.registerForActivityResult(RequestPermission()) { isGranted ->
        if (isGranted) request?.let(::authenticate) else refuse("Allow the camera in this app's settings")
    }

    private val credential = activity.registerForActivityResult(StartActivityForResult()) { result ->
        if (result.resultCode == Activity.RESULT_OK) request?.let(::pass)
    }

    fun ask(title: String, action: () -> Unit) {
        request = Request(title, action)
        permission.launch(Manifest.permission.CAMERA) // it shows nothing once granted
    }

    private fun pass(asked: Request) {
        if (asked !== request) return
        request = null
        asked.action()
    }

    private fun authenticate(asked: Request) {
        val keyguard = activity.getSystemService(KeyguardManager::class.java)
        if (keyguard?.isDeviceSecure != true) {
            refuse("Set a screen lock in the device's settings")
        } else if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.R) {
            BiometricPrompt.Builder(activity)
                .setTitle(asked.title)
                .setAllowedAuthenticators(Authenticators.BIOMETRIC_STRONG or Authenticators.DEVICE_CREDENTIAL)
                .build()
                .authenticate(CancellationSignal(), activity.mainExecutor, object : BiometricPrompt.AuthenticationCallback() {
                    override fun onAuthenticationSucceeded(result: BiometricPrompt.AuthenticationResult?) = pass(asked)

                    override fun onAuthenticationError(code: Int, text: CharSequence?) = refuse(text?.toString().orEmpty())
                })
        } else {
            @Suppress("DEPRECATION")
            keyguard.createConfirmDeviceCredentialIntent(asked.title, null)?.let { credential.launch(it) }
        }
    }
}
