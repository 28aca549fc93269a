/* What the core's fuzz targets share: the fuzzer's bytes as numbers, and the stored files. */
#ifndef FUZZING_H
#define FUZZING_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faceaa.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

typedef struct {
    const uint8_t *bytes;
    size_t size;
} span;

/* Zeros once the input runs out. */
static uint32_t take(span *input, int bytes) {
    uint32_t value = 0;
    for (; bytes-- && input->size; input->size--) value = value << 8 | *input->bytes++;
    return value;
}

/* Relative to the root of the repository. Kept for the whole run. */
static span stored_file(const char *path) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && !fseek(file, 0, SEEK_END));
    const size_t size = (size_t)ftell(file);
    uint8_t *bytes = malloc(size);
    rewind(file);
    REQUIRE(fread(bytes, 1, size, file) == size);
    fclose(file);
    return (span){bytes, size};
}

static struct {
    span cascade, landmarks, descriptor, life, owner;
} files;

static faceaa_models models = {.features = "builtin"};
static faceaa_life_model *life_model;
static faceaa_template *owner;
static faceaa_image portrait; /* the template's last crop, which is grey */

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    files.cascade = stored_file("src/faceaa_fast/data/cascade.bin");
    files.landmarks = stored_file("src/faceaa_fast/data/landmarks.bin");
    files.descriptor = stored_file("src/faceaa_fast/data/descriptor.bin");
    files.life = stored_file("src/faceaa_fast/data/life.bin");
    files.owner = stored_file("tests/stored/template-1.faceaa");
    static faceaa_cascade *cascade;
    static faceaa_landmarker *landmarker;
    static faceaa_descriptor *descriptor;
    static faceaa_template *stored;
    REQUIRE(!faceaa_cascade_load(files.cascade.bytes, files.cascade.size, &cascade));
    REQUIRE(!faceaa_landmarker_load(files.landmarks.bytes, files.landmarks.size, &landmarker));
    REQUIRE(!faceaa_descriptor_load(files.descriptor.bytes, files.descriptor.size, &descriptor));
    REQUIRE(!faceaa_life_model_load(files.life.bytes, files.life.size, &life_model));
    REQUIRE(!faceaa_template_load(files.owner.bytes, files.owner.size, &stored));
    models.cascade = cascade;
    models.landmarker = landmarker;
    models.describer = faceaa_descriptor_describer(descriptor);
    /* The least that is used; a whole cohort takes much of each run. */
    models.describer.cohort_count = 48;
    REQUIRE(!faceaa_template_derive(stored, &models, &owner));
    faceaa_template_free(stored);
    portrait = (faceaa_image){files.owner.bytes + files.owner.size - 256 * 256, 256, 256, 256, 1};
    return 0;
}

#endif
