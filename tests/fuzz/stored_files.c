/* Damages a real template or bundled model, loads it, and uses whatever loads. The files are too
 * large for a fuzzer to mutate whole, so its input is a list of edits. Checksums are not checked in
 * a fuzzing build. $FACEAA_FUZZ_FILE keeps to one kind of file. */
#include "fuzzing.h"

enum { HEADER_BYTES = 44, ENTRY_BYTES = 32, COUNT_AT = 40, SIZE_AT = 36, OFFSET_IN_ENTRY = 28 };

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    return *(uint32_t *)memcpy(&word, bytes, 4);
}

static span damaged(span file, span *input) {
    const uint32_t arrays = word_at(file.bytes + COUNT_AT);
    const uint32_t size = take(input, 1) == 255 ? take(input, 3) % file.size : file.size;
    uint8_t *bytes = memcpy(malloc(size), file.bytes, size);
    if (size >= HEADER_BYTES) memcpy(bytes + SIZE_AT, &size, 4);
    for (int edit = 0; edit < 8 && input->size; edit++) {
        const uint32_t array = take(input, 1) % (arrays + 1), shape = take(input, 1);
        size_t at = take(input, shape & 4 ? 3 : 1);
        if (array == arrays)
            at = at * 4 % (HEADER_BYTES + ENTRY_BYTES * arrays);
        else
            at += word_at(file.bytes + HEADER_BYTES + ENTRY_BYTES * array + OFFSET_IN_ENTRY);
        for (uint32_t byte = 0; byte <= (shape & 3) && size; byte++)
            bytes[(at + byte) % size] = (uint8_t)take(input, 1);
    }
    return (span){bytes, size};
}

static void run_session(const faceaa_models *with, const faceaa_template *whose,
                        const faceaa_life_model *life) {
    faceaa_session_settings settings = faceaa_session_defaults();
    settings.min_window = 0.45f;
    faceaa_session *session;
    faceaa_decision decision;
    if (faceaa_session_create(with, whose, &settings, life, NULL, &session)) return;
    for (int step = 0; step < (life == life_model ? 1 : 3); step++) {
        const faceaa_frame frame = {.gray = {portrait.pixels + 3 * step, 256, 240, 240, 1}};
        faceaa_session_update(session, &frame, 0.1 * step, &decision);
        REQUIRE(decision.deadline <= decision.time + 10);
    }
    faceaa_session_free(session);
}

static void use_template(span file) {
    faceaa_template *loaded, *again;
    size_t size;
    if (faceaa_template_load(file.bytes, file.size, &loaded)) return;
    REQUIRE(!faceaa_template_save(loaded, NULL, 0, &size));
    void *saved = malloc(size);
    REQUIRE(!faceaa_template_save(loaded, saved, size, &size) &&
            !faceaa_template_load(saved, size, &again));
    run_session(&models, again, life_model);
    free(saved);
    faceaa_template_free(loaded);
    faceaa_template_free(again);
}

static void use_cascade(span file) {
    faceaa_cascade *cascade;
    if (faceaa_cascade_load(file.bytes, file.size, &cascade)) return;
    const faceaa_scan_settings settings = {70, 0, 1.3, 1, 10};
    void *scratch = malloc(faceaa_scan_scratch_bytes(cascade, 256, 256, &settings));
    faceaa_box boxes[4];
    int count;
    faceaa_scan(cascade, &portrait, &settings, scratch, boxes, NULL, 4, &count);
    free(scratch);
    faceaa_cascade_free(cascade);
}

static void use_landmarks(span file) {
    faceaa_landmarker *landmarker;
    if (faceaa_landmarker_load(file.bytes, file.size, &landmarker)) return;
    run_session(&(faceaa_models){models.cascade, landmarker, models.describer, "builtin"}, owner,
                life_model);
    faceaa_landmarker_free(landmarker);
}

static void use_descriptor(span file) {
    faceaa_descriptor *descriptor;
    if (faceaa_descriptor_load(file.bytes, file.size, &descriptor)) return;
    faceaa_models with = models;
    with.describer = faceaa_descriptor_describer(descriptor);
    run_session(&with, owner, life_model);
    faceaa_descriptor_free(descriptor);
}

static void use_life(span file) {
    faceaa_life_model *life;
    if (faceaa_life_model_load(file.bytes, file.size, &life)) return;
    run_session(&models, owner, life);
    faceaa_life_model_free(life);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const struct {
        const char *name;
        const span *file;
        void (*use)(span);
    } kinds[] = {{"template", &files.owner, use_template},
                 {"cascade", &files.cascade, use_cascade},
                 {"landmarks", &files.landmarks, use_landmarks},
                 {"descriptor", &files.descriptor, use_descriptor},
                 {"life", &files.life, use_life}};
    enum { KINDS = sizeof kinds / sizeof *kinds };
    span input = {bytes, size};
    const char *wanted = getenv("FACEAA_FUZZ_FILE");
    uint32_t kind = take(&input, 1) % KINDS;
    for (uint32_t index = 0; wanted && index < KINDS; index++)
        if (!strcmp(wanted, kinds[index].name)) kind = index;
    const span file = damaged(*kinds[kind].file, &input);
    kinds[kind].use(file);
    free((void *)file.bytes);
    return 0;
}
