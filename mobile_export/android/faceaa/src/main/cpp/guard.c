/* The native half of faceaa.Guard. */
#include <stdio.h>

#include "conversions.h"

typedef struct {
    faceaa_guard *guard;
    java_bundle bundle; /* of the tick that is under way; nothing else opens the bundle */
} java_guard;

#define HOLDER ((void)env, (void)type, (java_guard *)(intptr_t)handle)
#define GUARD HOLDER->guard

NATIVE(jlong, guardCreate)(JNIEnv *env, jclass type, jbyteArray owners, jbyteArray library) {
    (void)type;
    size_t size;
    char *folder = copy_of(env, owners, &size);
    java_guard *made = calloc(1, sizeof *made);
    const faceaa_status status =
        folder && made ? faceaa_guard_create_with(read_part, &made->bundle, folder,
                                                  onnx_runtime_of(env, library), &made->guard)
                       : FACEAA_ERROR_MEMORY;
    free(folder);
    if (!status) return (jlong)(intptr_t)made;
    free(made);
    check(env, status, NULL);
    return 0;
}

NATIVE(void, guardClose)(HANDLE) {
    faceaa_guard_close(GUARD);
    free(HOLDER);
}

NATIVE(void, guardTick)(HANDLE, jobject source, jdouble time) {
    HOLDER->bundle = bundle_of(env, source);
    if (HOLDER->bundle.read) faceaa_guard_tick(GUARD, time);
}

NATIVE(void, guardLook)(HANDLE, FRAME, jdouble time) {
    const faceaa_camera_frame frame = frame_of(env, luma, cb, cr, layout);
    faceaa_guard_look(GUARD, &frame, time);
}

/* Gives the owner's name as one line, and then the text. */
NATIVE(jbyteArray, guardStage)(HANDLE, jdouble time, jintArray out) {
    faceaa_stage stage;
    faceaa_guard_stage(GUARD, time, &stage);
    const jint values[] = {stage.mode, stage.reason,  stage.objection,    stage.status,
                           stage.pose, stage.warning, (jint)stage.advice, stage.guest};
    (*env)->SetIntArrayRegion(env, out, 0, sizeof values / sizeof *values, values);
    char lines[sizeof stage.owner + sizeof stage.text];
    snprintf(lines, sizeof lines, "%s\n%s", stage.owner.text, stage.text);
    return java_text(env, lines);
}

/* Gives a line for each. */
NATIVE(jbyteArray, guardOwners)(HANDLE) {
    faceaa_owners owners;
    char lines[sizeof owners] = "";
    faceaa_guard_owners(GUARD, &owners);
    for (int index = 0; index < owners.count; index++)
        strcat(strcat(lines, owners.names[index].text), "\n");
    return java_text(env, lines);
}

NATIVE(void, guardUnlock)(HANDLE, jdouble time) { faceaa_guard_unlock(GUARD, time); }

NATIVE(void, guardLock)(HANDLE, jbyteArray words) {
    size_t size;
    char *text = copy_of(env, words, &size);
    faceaa_guard_lock(GUARD, text);
    free(text);
}

NATIVE(void, guardEnrol)(HANDLE, jbyteArray owner, jboolean replace, jdouble time) {
    size_t size;
    char *name = copy_of(env, owner, &size);
    faceaa_guard_enrol(GUARD, name, replace, time);
    free(name);
}

NATIVE(void, guardForget)(HANDLE, jbyteArray owner) {
    size_t size;
    char *name = copy_of(env, owner, &size);
    faceaa_guard_forget(GUARD, name);
    free(name);
}
