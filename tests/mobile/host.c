/* An app in miniature: `host calls|threads BUNDLE VIDEO`. The video shows the owner, then a
 * stranger. It is linked with the allocator wrapped, and writes a template where it runs. */
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faceaa_guard.h"
#include "y4m.h"

static atomic_int allocations, finished;

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return allocations++, __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return allocations++, __real_calloc(count, size); }
void *__wrap_realloc(void *old, size_t size) { return allocations++, __real_realloc(old, size); }

/* Gives the number of allocations after the first frame. */
static int play(faceaa_runner *runner, const char *path, int enrolling) {
    y4m_reader video;
    faceaa_decision decision = {0};
    faceaa_sighting sighting;
    assert(!y4m_open(&video, path));
    video.frame.luma.mirrored = 1;
    video.frame.cb = video.frame.cr = video.pixels;
    video.frame.chroma_stride = video.frame.luma.width;
    video.frame.chroma_step = 2;
    while (y4m_next(&video) && !(enrolling && video.time > 1)) {
        if (enrolling)
            assert(!faceaa_runner_enrol(runner, &video.frame, video.time, &sighting) &&
                   sighting.found);
        else
            assert(!faceaa_runner_update(runner, &video.frame, video.time, &decision));
        if (video.frame_count == 1) allocations = 0;
    }
    assert(enrolling || decision.state == FACEAA_STATE_LOCKED);
    y4m_close(&video);
    return allocations;
}

static void *keep_ticking(void *runner) {
    for (faceaa_decision decision; !finished; usleep(100)) faceaa_runner_tick(runner, 0, &decision);
    return NULL;
}

static void check_bad_frames(faceaa_runner *runner) {
    static const uint8_t pixels[64 * 64];
    const faceaa_luma_plane sound = {pixels, 64, 64, 64, 8, 0, 0, 0};
    const faceaa_camera_frame bad[] = {{{NULL, 64, 64, 64, 8}},
                                       {{pixels, 63, 64, 64, 8}},
                                       {{pixels, 64, -64, 64, 8}},
                                       {{pixels, 64, 64, 64, 0}},
                                       {{pixels, 64, 64, 64, 16}},
                                       {{pixels, 64, 64, 64, 8, 0, 45}},
                                       {{pixels, 1 << 30, 1 << 30, 1 << 30, 8}},
                                       {sound, pixels, NULL, 32, 1},
                                       {sound, pixels, pixels, 32, 2},
                                       {sound, pixels, pixels, 32, 0}};
    faceaa_decision decision;
    faceaa_runner_reset(runner);
    for (int second = 0; second < 10; second++) {
        assert(faceaa_runner_update(runner, bad + second, second, &decision));
        assert(decision.state == FACEAA_STATE_UNSURE && decision.deadline == 10);
    }
    assert(faceaa_runner_update(runner, NULL, 10, &decision) &&
           decision.reason == FACEAA_REASON_CAMERA);
}

static void check_templates(faceaa_runner *runner) {
    faceaa_decision decision;
    uint8_t *bytes;
    size_t size;
    assert(!faceaa_runner_save_bytes(runner, FACEAA_SAVE_LEARNED, (void **)&bytes, &size));
    assert(faceaa_runner_load_bytes(runner, bytes, size - 1) == FACEAA_ERROR_DAMAGED);
    assert(faceaa_runner_load(runner, ".") == FACEAA_ERROR_FILE);
    faceaa_runner_tick(runner, 11, &decision);
    assert(decision.state == FACEAA_STATE_LOCKED); /* a failed load is no way to unlock */
    assert(!faceaa_runner_load_bytes(runner, bytes, size));
    faceaa_runner_tick(runner, 11, &decision);
    assert(decision.state == FACEAA_STATE_UNSURE && decision.deadline == 21);
    free(bytes);
}

static void *keep_locking(void *guard) {
    for (faceaa_stage stage; !finished; usleep(3000)) {
        faceaa_guard_stage(guard, 0, &stage);
        if (stage.mode == FACEAA_MODE_LOCKED) faceaa_guard_unlock(guard, 0);
        if (stage.mode == FACEAA_MODE_ENROLLING) faceaa_guard_forget(guard, "nobody");
        if (stage.mode == FACEAA_MODE_WATCHING) faceaa_guard_enrol(guard, "owner", 0, 0);
    }
    return NULL;
}

/* The sanitizers are the judges of what the screen's thread does meanwhile. */
static void check_guard(faceaa_runner *runner, const char *bundle, const char *path) {
    faceaa_guard *guard;
    faceaa_stage stage;
    y4m_reader video;
    pthread_t screen;
    assert(!faceaa_runner_save(runner, "owner.faceaa", 0));
    assert(!faceaa_guard_create(bundle, ".", NULL, &guard) && !y4m_open(&video, path));
    finished = 0;
    assert(!pthread_create(&screen, NULL, keep_locking, guard));
    while (y4m_next(&video) && video.time < 1) {
        faceaa_guard_tick(guard, video.time);
        faceaa_guard_look(guard, &video.frame, video.time);
    }
    finished = 1;
    assert(!pthread_join(screen, NULL));
    faceaa_guard_forget(guard, "nobody"); /* the same start, wherever that thread left off */
    faceaa_guard_unlock(guard, 1);
    for (int step = 0; step < 2; step++) faceaa_guard_tick(guard, 1);
    faceaa_guard_stage(guard, 1, &stage);
    assert(stage.mode == FACEAA_MODE_WATCHING);
    y4m_close(&video);
    faceaa_guard_close(guard);
}

int main(int count, char **words) {
    faceaa_runner *runner;
    faceaa_decision decision;
    unsigned advice;
    pthread_t timer;
    assert(count == 4 && !faceaa_runner_open(words[2], NULL, &runner, NULL) && allocations > 0);
    faceaa_runner_tick(runner, 0, &decision);
    assert(decision.state == FACEAA_STATE_LOCKED && !faceaa_runner_has_owner(runner));
    assert(faceaa_runner_finish_enrolment(runner, &advice) &&
           faceaa_runner_begin_enrolment(runner, 1));

    const int threaded = !strcmp(words[1], "threads");
    assert(!threaded || !pthread_create(&timer, NULL, keep_ticking, runner));
    assert(!faceaa_runner_begin_enrolment(runner, 0));
    assert(play(runner, words[3], 1) == 0);
    assert(!faceaa_runner_finish_enrolment(runner, &advice));
    assert(play(runner, words[3], 0) == 0);
    finished = 1;
    assert(!threaded || !pthread_join(timer, NULL));

    check_bad_frames(runner);
    check_templates(runner);
    check_guard(runner, words[2], words[3]);
    faceaa_runner_close(runner);
    return 0;
}
