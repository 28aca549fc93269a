/* faceaa-run: the runner from a shell, on a desktop, under emulation or through `adb shell`. */
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "y4m.h"

enum { NOT_OWNER = 1, BAD_INPUT = 2 };

static const char usage[] =
    "usage: faceaa-run [OPTION...] BUNDLE self-test\n"
    "       faceaa-run [OPTION...] BUNDLE enroll VIDEO TEMPLATE\n"
    "       faceaa-run [OPTION...] BUNDLE watch VIDEO [TEMPLATE]\n"
    "       faceaa-run [OPTION...] BUNDLE recognise VIDEO\n"
    "VIDEO is 8-bit YUV4MPEG2, grey or 4:2:0; - is standard input. Results are lines of JSON.\n"
    "watch exits 0 if it ends in `owner` and 1 if not. Every failure exits 2.\n"
    "  --onnx-runtime LIBRARY  ONNX Runtime's shared library\n"
    "  --rotation DEGREES      clockwise, to make the frames upright\n"
    "  --mirrored              swap left and right\n"
    "  --overwrite             enroll: replace TEMPLATE\n"
    "  --add                   enroll: build on TEMPLATE\n"
    "  --every-frame           watch: ignore next_frame_time\n"
    "  --histograms            watch: print what the spoof model's graph scores\n";

static int overwrite, add, every_frame, histograms, mirrored;

/* Says what failed, if anything did. */
static int failed(const char *subject, faceaa_status status) {
    if (status) fprintf(stderr, "faceaa-run: %s: %s\n", subject, faceaa_status_text(status));
    return status != FACEAA_OK;
}

static double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void print_floats(const char *name, const float *values, int32_t count) {
    printf(", \"%s\": [", name);
    for (int32_t index = 0; index < count; index++)
        printf("%s%.9g", index ? ", " : "", values[index]);
    puts("]}");
}

static void print_histogram(void *context, const float *histogram, int32_t dimension, float score) {
    (void)context;
    printf("{\"score\": %.9g", score);
    print_floats("histogram", histogram, dimension);
}

static void print_decision(const faceaa_decision *decision) {
    const faceaa_box box = decision->face.box;
    printf("{\"time\": %.17g, \"state\": \"%s\", \"deadline\": %.17g", decision->time,
           faceaa_state_name(decision->state), decision->deadline);
    if (decision->reason) printf(", \"reason\": \"%s\"", faceaa_reason_name(decision->reason));
    if (decision->objection)
        printf(", \"objection\": \"%s\"", faceaa_objection_name(decision->objection));
    if (!isnan(decision->evidence)) printf(", \"evidence\": %.9g", decision->evidence);
    if (decision->has_face)
        printf(", \"box\": [%d, %d, %d, %d]", box.x, box.y, box.width, box.height);
    puts("}");
}

static int enroll(faceaa_runner *runner, y4m_reader *video, const char *video_path,
                  const char *template_path) {
    faceaa_sighting sighting;
    unsigned advice;
    if (!overwrite && !add && !access(template_path, F_OK)) {
        fprintf(stderr, "faceaa-run: %s: exists already; give --add or --overwrite\n",
                template_path);
        return BAD_INPUT;
    }
    if (add && failed(template_path, faceaa_runner_load(runner, template_path))) return BAD_INPUT;
    faceaa_status status = faceaa_runner_begin_enrolment(runner, add);
    while (!status && y4m_next(video))
        status = faceaa_runner_enrol(runner, &video->frame, video->time, &sighting);
    if (failed(video_path, status ? status : video->status) ||
        failed(video_path, faceaa_runner_finish_enrolment(runner, &advice)) ||
        failed(template_path, faceaa_runner_save(runner, template_path,
                                                 overwrite || add ? FACEAA_SAVE_OVERWRITE : 0)))
        return BAD_INPUT;
    printf("{\"advice\": %u}\n", advice);
    return 0;
}

static int watch(faceaa_runner *runner, y4m_reader *video, const char *video_path,
                 const char *template_path) {
    if (template_path && failed(template_path, faceaa_runner_load(runner, template_path)))
        return BAD_INPUT;
    if (!faceaa_runner_has_owner(runner)) {
        fputs("faceaa-run: the bundle holds no template; name one\n", stderr);
        return BAD_INPUT;
    }
    if (histograms) faceaa_runner_observe_spoof(runner, print_histogram, NULL);
    faceaa_decision decision = {.next_frame_time = -INFINITY};
    faceaa_status status = FACEAA_OK;
    double busy_seconds = 0;
    size_t taken = 0;
    while (!status && !decision.reason && y4m_next(video)) {
        if (!every_frame && video->time > decision.time && video->time < decision.next_frame_time)
            continue;
        const double start = clock_seconds();
        status = faceaa_runner_update(runner, &video->frame, video->time, &decision);
        busy_seconds += clock_seconds() - start;
        taken++;
        print_decision(&decision);
    }
    if (failed(video_path, status ? status : video->status)) return BAD_INPUT;
    fprintf(stderr, "took %zu of %zu frames in %.6f s, with %s\n", taken, video->frame_count,
            busy_seconds, faceaa_instruction_set());
    return decision.state == FACEAA_STATE_OWNER ? 0 : NOT_OWNER;
}

static void print_name(const char *name) {
    fputs(", \"person\": \"", stdout);
    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++)
        printf(*letter < ' ' || strchr("\"\\", *letter) ? "\\u%04x" : "%c", *letter);
    putchar('"');
}

static int recognise(faceaa_runner *runner, y4m_reader *video, const char *video_path) {
    const int32_t count = faceaa_runner_person_count(runner);
    float *scores = malloc(((size_t)count + 1) * sizeof *scores);
    faceaa_status status = scores ? FACEAA_OK : FACEAA_ERROR_MEMORY;
    while (!status && y4m_next(video)) {
        int32_t person;
        status = faceaa_runner_recognise(runner, &video->frame, &person, scores);
        if (!status) {
            printf("{\"time\": %.17g", video->time);
            if (person >= 0) print_name(faceaa_runner_person_name(runner, person));
            print_floats("scores", scores, count);
        }
        if (status == FACEAA_ERROR_NO_FACE) status = FACEAA_OK;
    }
    free(scores);
    if (status == FACEAA_ERROR_MISMATCH)
        fputs("faceaa-run: the bundle holds no recogniser from `faceaa train`\n", stderr);
    return status == FACEAA_ERROR_MISMATCH || failed(video_path, status ? status : video->status)
               ? BAD_INPUT
               : 0;
}

/* `words` are the command and its operands, closed by NULL. */
static int play(faceaa_runner *runner, char **words, int rotation) {
    y4m_reader video;
    int outcome = BAD_INPUT;
    if (!failed(words[1], y4m_open(&video, words[1]))) {
        video.frame.luma.rotation = rotation;
        video.frame.luma.mirrored = mirrored;
        outcome = !strcmp(words[0], "enroll")  ? enroll(runner, &video, words[1], words[2])
                  : !strcmp(words[0], "watch") ? watch(runner, &video, words[1], words[2])
                                               : recognise(runner, &video, words[1]);
    }
    y4m_close(&video);
    return outcome;
}

static int is_command(const char *name, int operands) {
    return !strcmp(name, "self-test") ? operands == 0
           : !strcmp(name, "enroll")  ? operands == 2
           : !strcmp(name, "recognise")
               ? operands == 1
               : !strcmp(name, "watch") && (operands == 1 || operands == 2);
}

int main(int count, char **words) {
    const struct option options[] = {{"onnx-runtime", required_argument, NULL, 'o'},
                                     {"rotation", required_argument, NULL, 'r'},
                                     {"mirrored", no_argument, &mirrored, 1},
                                     {"overwrite", no_argument, &overwrite, 1},
                                     {"add", no_argument, &add, 1},
                                     {"every-frame", no_argument, &every_frame, 1},
                                     {"histograms", no_argument, &histograms, 1},
                                     {0}};
    const char *library = NULL;
    char *rest = "";
    int rotation = 0, option;
    while ((option = getopt_long(count, words, "", options, NULL)) != -1 && option != '?') {
        if (option == 'o') library = optarg;
        if (option == 'r') rotation = (int)strtol(optarg, &rest, 10);
    }
    words += optind;
    count -= optind;
    if (option == '?' || *rest || count < 2 || !is_command(words[1], count - 2)) {
        fputs(usage, stderr);
        return BAD_INPUT;
    }
    const void *onnx_runtime = library ? faceaa_load_onnx_runtime(library) : NULL;
    if (library && !onnx_runtime) {
        fprintf(stderr, "faceaa-run: %s: cannot be loaded as ONNX Runtime\n", library);
        return BAD_INPUT;
    }

    faceaa_runner *runner;
    faceaa_problem problem;
    int outcome = 0;
    faceaa_status status = faceaa_runner_open(words[0], onnx_runtime, &runner, &problem);
    if (!status && count > 2)
        outcome = play(runner, words + 1, rotation);
    else if (!status && !(status = faceaa_runner_self_test(runner, &problem)))
        printf("{\"self_test\": \"passed\", \"instruction_set\": \"%s\"}\n",
               faceaa_instruction_set());
    if (status) fprintf(stderr, "faceaa-run: %s: %s (error %d)\n", words[0], problem.text, status);
    faceaa_runner_close(runner);
    return status ? BAD_INPUT : outcome;
}
