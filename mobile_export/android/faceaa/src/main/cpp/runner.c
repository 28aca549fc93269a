/* The native half of faceaa.Runner. Results go into the caller's arrays. */
#include "conversions.h"

#define RUNNER ((void)env, (void)type, (faceaa_runner *)(intptr_t)handle)

NATIVE(jlong, open)(JNIEnv *env, jclass type, jobject source, jbyteArray library) {
    (void)type;
    const void *onnx_runtime = onnx_runtime_of(env, library);
    java_bundle bundle = bundle_of(env, source);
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

NATIVE(void, insist)(HANDLE) { faceaa_runner_insist(RUNNER); }
NATIVE(void, cancelEnrolment)(HANDLE) { faceaa_runner_cancel_enrolment(RUNNER); }
NATIVE(jint, pose)(HANDLE, jdouble time) { return faceaa_runner_guidance(RUNNER, time).pose; }

NATIVE(jbyteArray, text)(JNIEnv *env, jclass type, jchar kind, jint code) {
    (void)type;
    return java_text(env, kind == 'P'   ? faceaa_pose_text((faceaa_pose)code)
                          : kind == 'W' ? faceaa_warning_text((faceaa_warning)code)
                                        : faceaa_advice_text(1u << code));
}

NATIVE(void, selfTest)(HANDLE) {
    faceaa_problem problem;
    check(env, faceaa_runner_self_test(RUNNER, &problem), problem.text);
}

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

static void give(JNIEnv *env, const faceaa_runner *runner, const faceaa_decision *made,
                 faceaa_status status, jdoubleArray out) {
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
                              made->person,
                              made->objection,
                              faceaa_runner_warning(runner, made)};
    (*env)->SetDoubleArrayRegion(env, out, 0, sizeof values / sizeof *values, values);
}

NATIVE(void, update)(HANDLE, FRAME, jdouble time, jdoubleArray out) {
    const faceaa_camera_frame frame = frame_of(env, luma, cb, cr, layout);
    faceaa_decision decision;
    const faceaa_status status = faceaa_runner_update(RUNNER, &frame, time, &decision);
    give(env, RUNNER, &decision, status, out);
}

NATIVE(void, tick)(HANDLE, jdouble time, jdoubleArray out) {
    faceaa_decision decision;
    faceaa_runner_tick(RUNNER, time, &decision);
    give(env, RUNNER, &decision, FACEAA_OK, out);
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

NATIVE(void, load)(HANDLE, jbyteArray path, jboolean beside) {
    size_t size;
    char *name = copy_of(env, path, &size);
    check(env,
          !name    ? FACEAA_ERROR_MEMORY
          : beside ? faceaa_runner_add_owner(RUNNER, name)
                   : faceaa_runner_load(RUNNER, name),
          NULL);
    free(name);
}

NATIVE(void, loadBytes)(HANDLE, jbyteArray content, jboolean beside) {
    size_t size;
    char *bytes = copy_of(env, content, &size);
    check(env,
          !bytes   ? FACEAA_ERROR_MEMORY
          : beside ? faceaa_runner_add_owner_bytes(RUNNER, bytes, size)
                   : faceaa_runner_load_bytes(RUNNER, bytes, size),
          NULL);
    free(bytes);
}
