/* All of a locking app but its camera, its credential prompt and its screen: the owners' files,
 * guided enrolment, the session and the warning. docs/phones.md is the guide.
 *
 * It starts locked. Only faceaa_guard_unlock and faceaa_guard_enrol end a lock, and every other
 * stage runs out, so a worker that hangs, dies or sleeps leaves the app locked.
 *
 * A worker thread calls faceaa_guard_tick and faceaa_guard_look, which may take seconds. Any thread
 * may make the other calls, which never wait for it; faceaa_guard_close must come last. Times are
 * seconds on one clock that never goes back and counts sleep. */
#ifndef FACEAA_GUARD_H
#define FACEAA_GUARD_H

#include "faceaa_runner.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FACEAA_MODE_LOCKED,
    FACEAA_MODE_STARTING,
    FACEAA_MODE_ENROLLING,
    FACEAA_MODE_WATCHING /* the only one in which the app may show what it guards */
} faceaa_mode;

/* An owner's name is UTF-8, and names a file. So it has 1 to 127 bytes, no control character or
 * slash, and no dot at its start. */
typedef struct {
    char text[128];
} faceaa_name;

/* What the app should show. */
typedef struct {
    faceaa_mode mode;
    faceaa_reason reason;       /* locked: why the session locked, if it did */
    faceaa_objection objection; /* locked: the spoof check that was the cause, if one was */
    faceaa_status status;       /* locked: what failed, if anything did */
    faceaa_pose pose;           /* enrolling: what to ask for; otherwise FACEAA_POSE_DONE */
    faceaa_warning warning;     /* watching: what would put off a lock that is near */
    unsigned advice;            /* watching: FACEAA_ADVICE_ bits, from an enrolment to the lock */
    int32_t guest;              /* watching: whoever unlocked is trusted, but is no owner */
    faceaa_name owner;          /* watching: who is recognised just now, or "" */
    char text[256]; /* in English: the cause of the lock, the pose or the warning; or "" */
} faceaa_stage;

/* One FACEAA_ADVICE_ bit in English, for the person who has just enrolled. */
const char *faceaa_advice_text(unsigned bit);

typedef struct faceaa_guard faceaa_guard;

/* Each owner is a file NAME.faceaa in `owners_folder`, which is made when it is first needed. The
 * bundle is opened and self-tested at the first tick, and a failure shows in the stage. If it holds
 * a template and the folder holds none, that becomes the owner "owner", unless an owner has ever
 * been forgotten. */
faceaa_status faceaa_guard_create(const char *bundle_folder, const char *owners_folder,
                                  const void *onnx_runtime, faceaa_guard **guard);
/* The worker calls `read`, so `context` must last until the guard is closed. */
faceaa_status faceaa_guard_create_with(faceaa_part_reader read, void *context,
                                       const char *owners_folder, const void *onnx_runtime,
                                       faceaa_guard **guard);
void faceaa_guard_close(faceaa_guard *guard);

/* Call it about four times a second, while locked too. */
void faceaa_guard_tick(faceaa_guard *guard, double time);
/* Give it every frame. It skips those that it does not need. */
void faceaa_guard_look(faceaa_guard *guard, const faceaa_camera_frame *frame, double time);

/* Ask about ten times a second. */
void faceaa_guard_stage(faceaa_guard *guard, double time, faceaa_stage *stage);
/* `text` is for the stage, or NULL. */
void faceaa_guard_lock(faceaa_guard *guard, const char *text);

/* The host must have authenticated the user just before each of the next three. */

/* Starts watching, with a vouched reset. With no owner yet, it first enrols one as "owner". */
void faceaa_guard_unlock(faceaa_guard *guard, double time);
/* Guides an enrolment, saves it and starts watching. A new name is one more owner. A known one
 * gains a look, even one that is not recognised, or with `replace` starts again from nothing. If it
 * fails the guard locks, and the files are as they were. */
void faceaa_guard_enrol(faceaa_guard *guard, const char *name, int replace, double time);
/* Deletes that owner's template, and locks. The stage tells of a failure. */
void faceaa_guard_forget(faceaa_guard *guard, const char *name);

typedef struct {
    int32_t count;
    faceaa_name names[FACEAA_MAX_OWNERS]; /* in the order of their bytes */
} faceaa_owners;

/* Reads the folder. FACEAA_ERROR_LIMIT if it holds more owners than these. */
faceaa_status faceaa_guard_owners(const faceaa_guard *guard, faceaa_owners *owners);

#ifdef __cplusplus
}
#endif
#endif
