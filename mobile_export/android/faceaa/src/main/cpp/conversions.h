/* Between Java's values and C's, for the functions of faceaa.Native. */
#ifndef FACEAA_CONVERSIONS_H
#define FACEAA_CONVERSIONS_H

#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "faceaa_guard.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_faceaa_Native_##name
#define HANDLE JNIEnv *env, jclass type, jlong handle

/* In the order in which Frame.layout holds them. */
enum {
    WIDTH,
    HEIGHT,
    STRIDE,
    ROTATION,
    MIRRORED,
    LIMITED_RANGE,
    CHROMA_STRIDE,
    CHROMA_STEP,
    LAYOUT_COUNT
};

static inline jbyteArray java_bytes(JNIEnv *env, const void *bytes, size_t size) {
    const jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
    if (array) (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, bytes);
    return array;
}

/* Texts cross as bytes, since JNI's own strings are not quite UTF-8. */
static inline jbyteArray java_text(JNIEnv *env, const char *text) {
    return java_bytes(env, text, strlen(text));
}

/* Throws unless the status is good or an exception is on its way already. */
static inline void check(JNIEnv *env, faceaa_status status, const char *text) {
    if (!status || (*env)->ExceptionCheck(env)) return;
    const jclass kind = (*env)->FindClass(env, "faceaa/Native");
    const jmethodID fail = kind ? (*env)->GetStaticMethodID(env, kind, "fail", "(I[B)V") : NULL;
    const jbyteArray message =
        fail ? java_text(env, text ? text : faceaa_status_text(status)) : NULL;
    if (message) (*env)->CallStaticVoidMethod(env, kind, fail, (jint)status, message);
}

/* A copy from malloc with a closing zero, or NULL. */
static inline char *copy_of(JNIEnv *env, jbyteArray array, size_t *size) {
    *size = (size_t)(*env)->GetArrayLength(env, array);
    char *bytes = calloc(*size + 1, 1);
    if (bytes) (*env)->GetByteArrayRegion(env, array, 0, (jsize)*size, (jbyte *)bytes);
    return bytes;
}

typedef struct {
    JNIEnv *env;
    jobject source;
    jmethodID read;
} java_bundle;

static inline faceaa_status read_part(void *context, const char *name, void **bytes, size_t *size) {
    const java_bundle *bundle = context;
    JNIEnv *env = bundle->env;
    if ((*env)->PushLocalFrame(env, 2)) return FACEAA_ERROR_MEMORY;
    const jstring key = (*env)->NewStringUTF(env, name);
    const jbyteArray content =
        key ? (*env)->CallObjectMethod(env, bundle->source, bundle->read, key) : NULL;
    const int found = !(*env)->ExceptionCheck(env) && content;
    *bytes = found ? copy_of(env, content, size) : NULL;
    (*env)->PopLocalFrame(env, NULL);
    return *bytes ? FACEAA_OK : found ? FACEAA_ERROR_MEMORY : FACEAA_ERROR_FILE;
}

/* It lasts until the native call returns. */
static inline java_bundle bundle_of(JNIEnv *env, jobject source) {
    const jclass kind = (*env)->GetObjectClass(env, source);
    return (java_bundle){env, source,
                         (*env)->GetMethodID(env, kind, "read", "(Ljava/lang/String;)[B")};
}

static inline const void *onnx_runtime_of(JNIEnv *env, jbyteArray library) {
    size_t size;
    char *name = copy_of(env, library, &size);
    const void *onnx_runtime = name && size ? faceaa_load_onnx_runtime(name) : NULL;
    free(name);
    return onnx_runtime;
}

/* NULL unless it is a direct buffer that holds these rows. */
static inline const uint8_t *plane_of(JNIEnv *env, jobject buffer, int64_t rows, int64_t stride,
                                      int64_t row_bytes) {
    const int fits =
        buffer && (*env)->GetDirectBufferCapacity(env, buffer) >= (rows - 1) * stride + row_bytes;
    return fits ? (*env)->GetDirectBufferAddress(env, buffer) : NULL;
}

/* A frame that does not fit its buffers gets no luma, and the runner refuses it. */
static inline faceaa_camera_frame frame_of(JNIEnv *env, jobject luma, jobject cb, jobject cr,
                                           jintArray layout) {
    jint at[LAYOUT_COUNT] = {0};
    (*env)->GetIntArrayRegion(env, layout, 0, LAYOUT_COUNT, at);
    const int64_t rows = (at[HEIGHT] + 1LL) / 2,
                  row_bytes = (at[WIDTH] - 1LL) / 2 * at[CHROMA_STEP] + 1;
    faceaa_camera_frame frame = {{plane_of(env, luma, at[HEIGHT], at[STRIDE], at[WIDTH]),
                                  at[STRIDE], at[WIDTH], at[HEIGHT], 8, at[LIMITED_RANGE],
                                  at[ROTATION], at[MIRRORED]},
                                 plane_of(env, cb, rows, at[CHROMA_STRIDE], row_bytes),
                                 plane_of(env, cr, rows, at[CHROMA_STRIDE], row_bytes),
                                 at[CHROMA_STRIDE],
                                 at[CHROMA_STEP]};
    if ((cb && !frame.cb) || (cr && !frame.cr)) frame.luma.samples = NULL;
    return frame;
}

#define FRAME jobject luma, jobject cb, jobject cr, jintArray layout

#endif
