package faceaa

import java.nio.ByteBuffer

/** The functions of cpp/jni.c. */
internal object Native {
    init {
        System.loadLibrary("faceaa_jni")
    }

    @JvmStatic fun fail(status: Int, text: ByteArray): Unit =
        throw FaceAAException(Status.values()[status], text.decodeToString())

    @JvmStatic external fun open(source: BundleSource, library: ByteArray): Long
    @JvmStatic external fun close(handle: Long)
    @JvmStatic external fun reset(handle: Long, vouched: Boolean)
    @JvmStatic external fun selfTest(handle: Long)
    @JvmStatic external fun hasOwner(handle: Long): Boolean
    @JvmStatic external fun beginEnrolment(handle: Long, add: Boolean)
    @JvmStatic external fun finishEnrolment(handle: Long): Int
    @JvmStatic external fun tick(handle: Long, time: Double, out: DoubleArray)
    @JvmStatic external fun save(handle: Long, path: ByteArray, flags: Int)
    @JvmStatic external fun saveBytes(handle: Long, flags: Int): ByteArray
    @JvmStatic external fun load(handle: Long, path: ByteArray)
    @JvmStatic external fun loadBytes(handle: Long, content: ByteArray)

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
}
