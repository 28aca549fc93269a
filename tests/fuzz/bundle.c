/* libFuzzer harness for the runner's bundle loader and self-test. An input is a list of edits to
 * the sound bundle in $FACEAA_BUNDLE; $FACEAA_ONNX_RUNTIME names the library, if its graphs need
 * one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../mobile_export/runner/files.h"
#include "faceaa_runner.h"

/* The core's own models have their own harnesses, and a graph is ONNX Runtime's to parse. */
static const char *const edited[] = {"bundle.bin", "golden.bin", "bundle.bin", "spoof.bin"};

typedef struct {
    uint8_t part, manner;
    uint16_t word; /* which four bytes of the file */
    uint32_t value;
} edit;

typedef struct {
    const uint8_t *data;
    size_t size;
    int touches_golden;
} script;

static faceaa_status read_edited(void *context, const char *name, void **bytes, size_t *size) {
    script *edits = context;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("FACEAA_BUNDLE"), name);
    const faceaa_status status = faceaa_read_file(path, SIZE_MAX, bytes, size);
    for (size_t at = 0; !status && at + sizeof(edit) <= edits->size; at += sizeof(edit)) {
        edit next;
        memcpy(&next, edits->data + at, sizeof next);
        if (strcmp(name, edited[next.part % 4])) continue;
        edits->touches_golden |= !strcmp(name, "golden.bin");
        /* Tables and counts come first, so most edits go near the start. */
        uint32_t *word =
            (uint32_t *)*bytes + (next.manner & 12 ? next.word % 512u : next.word) % (*size / 4);
        *word = next.manner & 1   ? next.value
                : next.manner & 2 ? next.value % 8
                                  : *word + (uint32_t)(int8_t)next.value;
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const void *onnx_runtime;
    static faceaa_runner *unedited; /* proves the bundle sound, and keeps ONNX Runtime started */
    if (!unedited) {
        if (getenv("FACEAA_ONNX_RUNTIME"))
            onnx_runtime = faceaa_load_onnx_runtime(getenv("FACEAA_ONNX_RUNTIME"));
        if (faceaa_runner_open(getenv("FACEAA_BUNDLE"), onnx_runtime, &unedited, NULL)) abort();
    }
    script edits = {data, size, 0};
    faceaa_runner *runner;
    faceaa_problem problem;
    if (faceaa_runner_open_with(read_edited, &edits, onnx_runtime, &runner, &problem)) {
        if (runner || !problem.text[0]) abort();
        return 0;
    }
    if (edits.touches_golden) faceaa_runner_self_test(runner, &problem);
    static const uint8_t pixels[64 * 64];
    const faceaa_camera_frame frame = {.luma = {pixels, 64, 64, 64, 8, 0, 0, 0}};
    faceaa_decision decision;
    int32_t person;
    faceaa_runner_update(runner, &frame, 0, &decision);
    faceaa_runner_recognise(runner, &frame, &person, NULL);
    faceaa_runner_begin_enrolment(runner, 0);
    faceaa_runner_close(runner);
    return 0;
}
