package faceaa

import java.io.IOException
import java.nio.ByteBuffer

/** The functions of cpp/. Texts cross as UTF-8. */
internal object Native {
    init {
        System.loadLibrary("faceaa_jni")
    }

    @JvmStatic fun fail(status: Int, text: ByteArray): Unit =
        throw FaceAAException(Status.values()[status], text.decodeToString())

    /** The native side takes null for a file that is missing. */
    fun lenient(source: BundleSource) = BundleSource { try { source.read(it) } catch (missing: IOException) { null } }

    /** Of a (P)ose, a (W)arning or a piece of (A)dvice. */
    @JvmStatic external fun text(kind: Char, ordinal: Int): ByteArray

    @JvmStatic external fun open(source: BundleSource, library: ByteArray): Long
    @JvmStatic external fun close(handle: Long)
    @JvmStatic external fun reset(handle: Long, vouched: Boolean)
    @JvmStatic external fun selfTest(handle: Long)
    @JvmStatic external fun hasOwner(handle: Long): Boolean
    @JvmStatic external fun beginEnrolment(handle: Long, add: Boolean)
    @JvmStatic external fun insist(handle: Long)
    @JvmStatic external fun cancelEnrolment(handle: Long)
    @JvmStatic external fun pose(handle: Long, time: Double): Int
    @JvmStatic external fun finishEnrolment(handle: Long): Int
    @JvmStatic external fun tick(handle: Long, time: Double, out: DoubleArray)
    @JvmStatic external fun save(handle: Long, path: ByteArray, flags: Int)
    @JvmStatic external fun saveBytes(handle: Long, flags: Int): ByteArray
    @JvmStatic external fun load(handle: Long, path: ByteArray, beside: Boolean)
    @JvmStatic external fun loadBytes(handle: Long, content: ByteArray, beside: Boolean)

    @JvmStatic external fun enrol(
        handle: Long, luma: ByteBuffer, cb: ByteBuffer?, cr: ByteBuffer?, layout: IntArray, time: Double,
    ): Boolean

    @JvmStatic external fun update(
        handle: Long, luma: ByteBuffer, cb: ByteBuffer?, cr: ByteBuffer?, layout: IntArray, time: Double,
        out: DoubleArray,
    )

    @JvmStatic external fun recognise(
        handle: Long, luma: ByteBuffer, cb: ByteBuffer?, cr: ByteBuffer?, layout: IntArray,
    ): ByteArray?

    @JvmStatic external fun guardCreate(owners: ByteArray, library: ByteArray): Long
    @JvmStatic external fun guardClose(handle: Long)
    @JvmStatic external fun guardTick(handle: Long, source: BundleSource, time: Double)
    @JvmStatic external fun guardStage(handle: Long, time: Double, out: IntArray): ByteArray
    @JvmStatic external fun guardOwners(handle: Long): ByteArray
    @JvmStatic external fun guardUnlock(handle: Long, time: Double)
    @JvmStatic external fun guardLock(handle: Long, text: ByteArray)
    @JvmStatic external fun guardEnrol(handle: Long, name: ByteArray, replace: Boolean, time: Double)
    @JvmStatic external fun guardForget(handle: Long, name: ByteArray)

    @JvmStatic external fun guardLook(
        handle: Long, luma: ByteBuffer, cb: ByteBuffer?, cr: ByteBuffer?, layout: IntArray, time: Double,
    )
}
