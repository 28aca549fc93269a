package faceaa.example

import android.os.Bundle
import android.view.Gravity
import android.widget.Button
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.TextView
import androidx.activity.ComponentActivity
import faceaa.FaceLock
import faceaa.Mode
import faceaa.Stage

class MainActivity : ComponentActivity() {
    private lateinit var lock: FaceLock
    private lateinit var screen: TextView

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        lock = FaceLock(this, ::show)

        screen = TextView(this).apply { gravity = Gravity.CENTER }
        val name = EditText(this).apply { setText("owner") }
        setContentView(LinearLayout(this).apply {
            orientation = LinearLayout.VERTICAL
            gravity = Gravity.CENTER
            addView(screen)
            addView(button("Unlock") { lock.unlock() })
            addView(name)
            addView(button("Add this owner, or a look") { lock.enrol(name.text.toString()) })
            addView(button("Enrol again") { lock.enrol(name.text.toString(), replace = true) })
            addView(button("Forget") { lock.forget(name.text.toString()) })
        })
    }

    /** The stage's text is the cause of a lock, the pose to take, or the warning before a lock. */
    private fun show(stage: Stage) {
        val lines = when (stage.mode) {
            Mode.LOCKED -> listOf("Locked", stage.text, "Owners: ${lock.owners.joinToString()}")
            Mode.STARTING, Mode.ENROLLING -> listOf(stage.text)
            Mode.WATCHING -> {
                val greeting = if (stage.guest) "You are not recognised. Add a look." else stage.owner?.let { "Hello, $it" }
                listOfNotNull("The private content", greeting, stage.text) + stage.advice.map { it.text }
            }
        }
        screen.text = lines.filter { it.isNotEmpty() }.joinToString("\n")
    }

    private fun button(label: String, action: () -> Unit) = Button(this).apply {
        text = label
        setOnClickListener { action() }
    }
}
