// Drives the Kotlin wrapper: BUNDLE FULL_BUNDLE ONNX_RUNTIME FRAMES WIDTH HEIGHT FPS TEMPLATE.
// The frames are raw grey: a second to enrol on, then the footage to watch.
import faceaa.*
import java.io.File
import java.nio.ByteBuffer

fun statusOf(call: () -> Unit) = try { call(); Status.OK } catch (error: FaceAAException) { error.status }

fun main(words: Array<String>) {
    val (width, height, fps) = words.slice(4..6).map(String::toInt)
    val content = File(words[3]).readBytes()
    val stride = width + 16
    val frames = List(content.size / (width * height)) { index ->
        val luma = ByteBuffer.allocateDirect((height - 1) * stride + width) // as Android, no last padding
        for (row in 0 until height) luma.position(row * stride).put(content, (index * height + row) * width, width)
        Frame(luma, width, height, stride)
    }
    val template = File(words[7])
    Runner(File(words[0])).use { runner ->
        runner.selfTest()
        check(!runner.hasOwner && runner.tick(0.0).state == State.LOCKED)
        runner.beginEnrolment()
        check(statusOf { runner.finishEnrolment() } == Status.NO_FACE)
        frames.take(fps).forEachIndexed { index, frame -> check(runner.enrol(frame, index.toDouble() / fps)) }
        check(runner.pose(1.0) == Pose.STRAIGHT && runner.pose(8.5) == Pose.LEFT)
        check(Advice.SHORT in runner.finishEnrolment())
        runner.save(template)
        check(statusOf { runner.save(template) } == Status.FILE)
        runner.save(template, overwrite = true)
        check(runner.saveBytes().contentEquals(template.readBytes()))
    }

    val runner = Runner(File(words[0]))
    check(statusOf { runner.load(File("$template.missing")) } == Status.FILE)
    runner.load(template.readBytes())
    var next = 0.0
    for ((index, frame) in frames.drop(fps).withIndex()) {
        if (index.toDouble() / fps < next) continue
        val made = runner.update(frame, index.toDouble() / fps)
        println("${made.time} ${made.state} ${made.reason} ${made.deadline} ${made.box?.x}")
        next = made.nextFrameTime
        if (made.state == State.LOCKED) break
    }
    runner.reset(vouched = true)
    check(frames.takeLast(4 * fps).mapIndexed { index, frame -> runner.update(frame, index.toDouble() / fps) }.last().guest)
    runner.reset()
    val luma = frames[0].luma
    for (bad in listOf(Frame(luma, width, height + 1, stride), Frame(ByteBuffer.allocate(width * height), width, height)))
        check(runner.update(bad, 100.0).status == Status.ARGUMENT)
    check(runner.tick(109.0).let { it.pending == Reason.CAMERA && it.warning == Warning.CAMERA })
    check(runner.tick(110.0).reason == Reason.CAMERA)

    val (owner, other) = frames.slice(fps until fps + 35) to frames.takeLast(4 * fps)
    fun personIn(footage: List<Frame>) = runner.reset().run {
        footage.mapIndexed { index, frame -> runner.update(frame, index.toDouble() / fps) }.last().person
    }
    fun enrolOther() = other.take(fps).forEachIndexed { index, frame -> runner.enrol(frame, index.toDouble() / fps) }
    runner.beginEnrolment()
    enrolOther()
    runner.finishEnrolment()
    runner.addOwner(template)
    check(personIn(other) == 0 && personIn(owner) == 1)
    runner.beginEnrolment(add = true) // the second owner stays
    enrolOther()
    runner.finishEnrolment()
    check(personIn(owner) == 1)
    repeat(6) { runner.addOwner(template.readBytes()) }
    check(statusOf { runner.addOwner(template) } == Status.LIMIT)
    runner.load(template)
    for (insist in listOf(false, true)) {
        runner.beginEnrolment(add = true, insist = insist)
        enrolOther()
        check(statusOf { runner.finishEnrolment() } == if (insist) Status.OK else Status.TWO_PEOPLE)
    }
    runner.close()
    runner.close()
    check(runCatching { runner.tick(0.0) }.exceptionOrNull() is IllegalStateException)

    checkGuard(File(words[0]), template.resolveSibling("guarded"))
    checkApp(File(words[0]), template.parentFile, owner, other, fps)
    check(statusOf { Runner(File(words[0], "missing")) } == Status.FILE)
    check(statusOf { Runner(BundleSource { ByteArray(64) }) } == Status.KIND)
    check(statusOf { Runner(File(words[1]), onnxRuntime = "") } == Status.CALLBACK)
    Runner(File(words[1]), words[2]).use { check(it.recognise(frames[0]) == "Zo\u00eb \"C\"") }
}
