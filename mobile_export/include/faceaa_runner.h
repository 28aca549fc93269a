/* The whole pipeline behind one handle: a bundle from `faceaa export`, its owners and a session.
 * Most apps want faceaa_guard.h, which drives it. docs/phones.md is the guide.
 *
 * Any thread may make any call, and the calls take turns; only faceaa_runner_close must come last.
 * Times are seconds on one clock that never goes back and counts sleep. */
#ifndef FACEAA_RUNNER_H
#define FACEAA_RUNNER_H

#include "faceaa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct faceaa_runner faceaa_runner;

/* One line that names the part and the cause. */
typedef struct {
    char text[256];
} faceaa_problem;

/* Loads ONNX Runtime 1.21 or later from a shared library, with its telemetry off. Gives what its
 * OrtGetApiBase gives, or NULL. It sets an environment variable, so call it at start-up. */
const void *faceaa_load_onnx_runtime(const char *library);

/* `onnx_runtime` is from OrtGetApiBase or faceaa_load_onnx_runtime. It may be NULL unless the
 * bundle has an .onnx file other than an LDA spoof model's.
 * `problem` may be NULL. If the bundle holds a template, the runner starts with that owner. */
faceaa_status faceaa_runner_open(const char *folder, const void *onnx_runtime,
                                 faceaa_runner **runner, faceaa_problem *problem);

/* Gives a file of the bundle in memory from malloc, which the runner frees. */
typedef faceaa_status (*faceaa_part_reader)(void *context, const char *name, void **bytes,
                                            size_t *size);
/* For a bundle that is no folder, such as an Android app's assets. */
faceaa_status faceaa_runner_open_with(faceaa_part_reader read, void *context,
                                      const void *onnx_runtime, faceaa_runner **runner,
                                      faceaa_problem *problem);
void faceaa_runner_close(faceaa_runner *runner);

/* Computes the bundle's golden outputs on this device. FACEAA_ERROR_MISMATCH if one is too far from
 * the desktop's. It leaves the owner and the session alone. */
faceaa_status faceaa_runner_self_test(faceaa_runner *runner, faceaa_problem *problem);

/* A camera's frame. Nothing of it is used after the call that it is given to. */
typedef struct {
    faceaa_luma_plane luma;
    /* Optional 4:2:0 chroma beside 8-bit luma, in BT.601. It is read only for enrolment crops,
     * the screen check and an embedding network that takes colour. */
    const uint8_t *cb, *cr;
    ptrdiff_t chroma_stride; /* bytes from one row to the next */
    int32_t chroma_step;     /* bytes from one sample to the next: 1 if planar, 2 if interleaved */
} faceaa_camera_frame;

/* Starts an enrolment, and drops any that was under way. With `add` it builds on the first owner,
 * and the others stay. Without it, whoever enrols becomes the only owner. So the host must have
 * authenticated them first. */
faceaa_status faceaa_runner_begin_enrolment(faceaa_runner *runner, int add);
/* The look that is being added need not be recognised as the first owner's. */
void faceaa_runner_insist(faceaa_runner *runner);
void faceaa_runner_cancel_enrolment(faceaa_runner *runner);
/* `sighting` says whether there was a face, and where. Give it every frame; it keeps a few. */
faceaa_status faceaa_runner_enrol(faceaa_runner *runner, const faceaa_camera_frame *frame,
                                  double time, faceaa_sighting *sighting);
/* The pose to ask for now. Finish at FACEAA_POSE_DONE, or leave the poses out and finish sooner. */
faceaa_guidance faceaa_runner_guidance(faceaa_runner *runner, double time);
/* Makes the enrolled person the owner, with a new session. `advice` gets FACEAA_ADVICE_ bits.
 * After FACEAA_ERROR_NO_FACE or FACEAA_ERROR_TWO_PEOPLE, the owner and the session are as before.
 */
faceaa_status faceaa_runner_finish_enrolment(faceaa_runner *runner, unsigned *advice);
int faceaa_runner_has_owner(faceaa_runner *runner);

enum {
    FACEAA_SAVE_OVERWRITE = 1, /* without it, an existing file gives FACEAA_ERROR_FILE */
    FACEAA_SAVE_LEARNED = 2    /* with the looks that this session has learned */
};

/* Writes the first owner's template whole or not at all, readable by this user alone. */
faceaa_status faceaa_runner_save(faceaa_runner *runner, const char *path, unsigned flags);
/* Makes a template's person the only owner, with a new session. After a failure nothing has
 * changed. */
faceaa_status faceaa_runner_load(faceaa_runner *runner, const char *path);
/* The same two in memory, for a host that encrypts the template. The caller frees `*bytes`. */
faceaa_status faceaa_runner_save_bytes(faceaa_runner *runner, unsigned flags, void **bytes,
                                       size_t *size);
faceaa_status faceaa_runner_load_bytes(faceaa_runner *runner, const void *bytes, size_t size);
/* One more person who shares the device, up to FACEAA_MAX_OWNERS. A decision's `person` counts them
 * in this order. The session goes on, so a lock holds. With no owner yet, these are the loads. */
faceaa_status faceaa_runner_add_owner(faceaa_runner *runner, const char *path);
faceaa_status faceaa_runner_add_owner_bytes(faceaa_runner *runner, const void *bytes, size_t size);

/* These two always fill `decision`. A frame that fails earns no trust, but its time passes. With no
 * owner the decision is locked and unverified. Memory is allocated only when the frame's size
 * changes. */
faceaa_status faceaa_runner_update(faceaa_runner *runner, const faceaa_camera_frame *frame,
                                   double time, faceaa_decision *decision);
/* Call it from a timer, so that a hung camera locks. */
void faceaa_runner_tick(faceaa_runner *runner, double time, faceaa_decision *decision);
/* What the owner could do to put off a lock that is near, if anything. */
faceaa_warning faceaa_runner_warning(const faceaa_runner *runner, const faceaa_decision *decision);
/* The host has unlocked again. The clocks start at the next update or tick, so tick at once. */
void faceaa_runner_reset(faceaa_runner *runner);
/* The same, when the system has just authenticated whoever holds the device. The first clear face
 * of the next five seconds is trusted beside the owner, in memory, until the next reset. */
void faceaa_runner_reset_vouched(faceaa_runner *runner);

/* Is shown each LBP-TOP histogram that the spoof model's graph scores, from inside
 * faceaa_runner_update. It must not call the runner. An LDA model uses no graph. */
typedef void (*faceaa_spoof_observer)(void *context, const float *histogram, int32_t dimension,
                                      float score);
void faceaa_runner_observe_spoof(faceaa_runner *runner, faceaa_spoof_observer observer,
                                 void *context);

/* The recogniser of `faceaa export --model` names one of its people. It has no part in the lock. */
int32_t faceaa_runner_person_count(const faceaa_runner *runner);
/* UTF-8, or NULL for a number that is nobody's. */
const char *faceaa_runner_person_name(const faceaa_runner *runner, int32_t person);
/* `person` gets the best match, or -1 under the model's threshold. `scores` is NULL, or gets one
 * score for each person. Gives FACEAA_ERROR_NO_FACE for a frame that training would have dropped.
 */
faceaa_status faceaa_runner_recognise(faceaa_runner *runner, const faceaa_camera_frame *frame,
                                      int32_t *person, float *scores);

#ifdef __cplusplus
}
#endif
#endif
