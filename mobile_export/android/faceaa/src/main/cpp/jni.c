/* The native half of faceaa.Runner. It only converts arguments; results go into the caller's
 * arrays. */
#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "faceaa_runner.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_faceaa_Native_##name
#define HANDLE JNIEnv *env, jclass type, jlong handle
#define RUNNER ((void)env, (void)type, (faceaa_runner *)(intptr_t)handle)

/* In the order in which Runner.kt fills them. */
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

static jbyteArray java_bytes(JNIEnv *env, const void *bytes, size_t size) {
    const jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
    if (array) (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, bytes);
    return array;
}

/* Texts cross as bytes, since JNI's own strings are not quite UTF-8. */
static jbyteArray java_text(JNIEnv *env, const char *text) {
    return java_bytes(env, text, strlen(text));
}

/* Throws unless the status is good or an exception is on its way already. */
static void check(JNIEnv *env, faceaa_status status, const char *text) {
    if (!status || (*env)->ExceptionCheck(env)) return;
    const jclass kind = (*env)->FindClass(env, "faceaa/Native");
    const jmethodID fail = kind ? (*env)->GetStaticMethodID(env, kind, "fail", "(I[B)V") : NULL;
    const jbyteArray message =
        fail ? java_text(env, text ? text : faceaa_status_text(status)) : NULL;
    if (message) (*env)->CallStaticVoidMethod(env, kind, fail, (jint)status, message);
}

/* A copy from malloc with a closing zero, or NULL. */
static char *copy_of(JNIEnv *env, jbyteArray array, size_t *size) {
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

static faceaa_status read_part(void *context, const char *name, void **bytes, size_t *size) {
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

NATIVE(jlong, open)(JNIEnv *env, jclass type, jobject source, jbyteArray library) {
    (void)type;
    size_t size;
    char *name = copy_of(env, library, &size);
    const void *onnx_runtime = name && size ? faceaa_load_onnx_runtime(name) : NULL;
    free(name);
    const jclass kind = (*env)->GetObjectClass(env, source);
    java_bundle bundle = {env, source,
                          (*env)->GetMethodID(env, kind, "read", "(Ljava/lang/String;)[B")};
    faceaa_runner *runner = NULL;
    faceaa_problem problem;
    if (bundle.read)
        check(env, faceaa_runner_open_with(read_part, &bundle, onnx_runtime, &runner, &problem),
              problem.text);
    return (jlong)(intptr_t)runner;
}

NATIVE(void, close)(HANDLE) { faceaa_runner_close(RUNNER); }
NATIVE(void, reset)(HANDLE, jboolean vouched) {
    (vouched ? faceaa_runner_reset_vouched : faceaa_runner_reset)(RUNNER);
}
NATIVE(jboolean, hasOwner)(HANDLE) { return (jboolean)faceaa_runner_has_owner(RUNNER); }
NATIVE(void, beginEnrolment)(HANDLE, jboolean add) {
    check(env, faceaa_runner_begin_enrolment(RUNNER, add), NULL);
}

NATIVE(void, selfTest)(HANDLE) {
    faceaa_problem problem;
    check(env, faceaa_runner_self_test(RUNNER, &problem), problem.text);
}

/* NULL unless it is a direct buffer that holds these rows. */
static const uint8_t *plane_of(JNIEnv *env, jobject buffer, int64_t rows, int64_t stride,
                               int64_t row_bytes) {
    const int fits =
        buffer && (*env)->GetDirectBufferCapacity(env, buffer) >= (rows - 1) * stride + row_bytes;
    return fits ? (*env)->GetDirectBufferAddress(env, buffer) : NULL;
}

/* A frame that does not fit its buffers gets no luma, and the runner refuses it. */
static faceaa_camera_frame frame_of(JNIEnv *env, jobject luma, jobject cb, jobject cr,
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

NATIVE(jboolean, enrol)(HANDLE, FRAME, jdouble time) {
    const faceaa_camera_frame frame = frame_of(env, luma, cb, cr, layout);
    faceaa_sighting sighting;
    check(env, faceaa_runner_enrol(RUNNER, &frame, time, &sighting), NULL);
    return sighting.found != 0;
}

NATIVE(jint, finishEnrolment)(HANDLE) {
    unsigned advice;
    check(env, faceaa_runner_finish_enrolment(RUNNER, &advice), NULL);
    return (jint)advice;
}

static void give(JNIEnv *env, const faceaa_decision *made, faceaa_status status, jdoubleArray out) {
    const faceaa_box box = made->face.box;
    const jdouble values[] = {made->time,
                              made->state,
                              made->reason,
                              made->deadline,
                              made->next_frame_time,
                              made->suspicion,
                              made->other_count,
                              status,
                              box.x,
                              box.y,
                              box.width,
                              box.height,
                              made->pending,
                              made->person == FACEAA_GUEST,
                              made->objection};
    (*env)->SetDoubleArrayRegion(env, out, 0, sizeof values / sizeof *values, values);
}

NATIVE(void, update)(HANDLE, FRAME, jdouble time, jdoubleArray out) {
    const faceaa_camera_frame frame = frame_of(env, luma, cb, cr, layout);
    faceaa_decision decision;
    const faceaa_status status = faceaa_runner_update(RUNNER, &frame, time, &decision);
    give(env, &decision, status, out);
}

NATIVE(void, tick)(HANDLE, jdouble time, jdoubleArray out) {
    faceaa_decision decision;
    faceaa_runner_tick(RUNNER, time, &decision);
    give(env, &decision, FACEAA_OK, out);
}

NATIVE(jbyteArray, recognise)(HANDLE, FRAME) {
    const faceaa_camera_frame frame = frame_of(env, luma, cb, cr, layout);
    int32_t person;
    const faceaa_status status = faceaa_runner_recognise(RUNNER, &frame, &person, NULL);
    if (status != FACEAA_ERROR_NO_FACE) check(env, status, NULL);
    return person < 0 ? NULL : java_text(env, faceaa_runner_person_name(RUNNER, person));
}

NATIVE(void, save)(HANDLE, jbyteArray path, jint flags) {
    size_t size;
    char *name = copy_of(env, path, &size);
    check(env, name ? faceaa_runner_save(RUNNER, name, (unsigned)flags) : FACEAA_ERROR_MEMORY,
          NULL);
    free(name);
}

NATIVE(jbyteArray, saveBytes)(HANDLE, jint flags) {
    void *bytes;
    size_t size;
    const faceaa_status status = faceaa_runner_save_bytes(RUNNER, (unsigned)flags, &bytes, &size);
    const jbyteArray array = status ? NULL : java_bytes(env, bytes, size);
    free(bytes);
    check(env, status, NULL);
    return array;
}

NATIVE(void, load)(HANDLE, jbyteArray path) {
    size_t size;
    char *name = copy_of(env, path, &size);
    check(env, name ? faceaa_runner_load(RUNNER, name) : FACEAA_ERROR_MEMORY, NULL);
    free(name);
}

NATIVE(void, loadBytes)(HANDLE, jbyteArray content) {
    size_t size;
    char *bytes = copy_of(env, content, &size);
    check(env, bytes ? faceaa_runner_load_bytes(RUNNER, bytes, size) : FACEAA_ERROR_MEMORY, NULL);
    free(bytes);
}
