/* Usage: harness MODELS [ROUNDS]. Prints the instruction sets, then a checksum for each family. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FAMILIES = 64, MAX_BUFFERS = 256 };

static struct family {
    const char *name;
    int cases;
    void (*run)(void);
} families[MAX_FAMILIES];
static void *buffers[MAX_BUFFERS];
static int family_count, buffer_count, seed, set;
static uint64_t random_state, checksum;
static const char *models;

void add_family(const char *name, int cases, void (*run)(void)) {
    REQUIRE(family_count < MAX_FAMILIES);
    families[family_count++] = (struct family){name, cases, run};
}

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: not %s, in case %d on %s\n", file, line, condition, seed,
            faceaa_instruction_set());
    exit(1);
}

void observe(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        checksum = (checksum ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
}

int random_int(int low, int high) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return low + (int)((random_state >> 32) * (uint64_t)(high - low + 1) >> 32);
}

float random_float(float low, float high) {
    return low + (high - low) * (float)random_int(0, 4096) / 4096;
}

void *unset_bytes(size_t size) {
    REQUIRE(buffer_count < MAX_BUFFERS && (buffers[buffer_count] = malloc(size)));
    return memset(buffers[buffer_count++], 0xff - 0x55 * set, size);
}

uint8_t *random_bytes(size_t size) {
    uint8_t *bytes = unset_bytes(size);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_int(0, 255);
    return bytes;
}

faceaa_image random_image(int width, int height, int channels) {
    enum { NOISE, BLOCKS, SHADING };
    const int row = width * channels, stride = row + max_int(random_int(-9, 19), 0);
    const int kind = random_int(NOISE, SHADING), grain = random_int(1, 24);
    uint8_t *pixels = unset_bytes((size_t)((height - 1) * stride + row));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < row; x++) {
            const int wave = abs((x * x / 16 + 3 * y) * grain / 4 % 480 - 240);
            pixels[y * stride + x] = (uint8_t)(kind == NOISE    ? random_int(0, 255)
                                               : kind == BLOCKS ? (x / grain + y / grain) % 2 * 255
                                                                : wave + random_int(0, 15));
        }
    return (faceaa_image){pixels, stride, width, height, channels};
}

faceaa_face random_face(const faceaa_image *image) {
    static const uint8_t percent[FACEAA_LANDMARK_COUNT][2] = {
        {23, 39}, {31, 36}, {39, 39}, {31, 41}, {77, 39}, {69, 36}, {61, 39}, {69, 41}, {50, 38},
        {50, 58}, {39, 61}, {50, 65}, {61, 61}, {35, 78}, {50, 73}, {65, 78}, {50, 85}, {50, 77},
        {50, 79}, {16, 31}, {28, 26}, {42, 28}, {84, 31}, {72, 26}, {58, 28}};
    const int side = random_int(8, 8 + min_int(image->width, image->height));
    const int x = random_int(0, image->width - 1) - side / 2,
              y = random_int(0, image->height - 1) - side / 2;
    faceaa_face face = {.box = {x, y, side, side}, .confidence = 1};
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++) {
        face.landmarks[i].x = (float)x + (float)side * (percent[i][0] + random_float(-2, 2)) / 100;
        face.landmarks[i].y = (float)y + (float)side * (percent[i][1] + random_float(-2, 2)) / 100;
    }
    return face;
}

const void *bundled(const char *name, size_t *size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", models, name);
    FILE *file = fopen(path, "rb");
    REQUIRE(file && !fseek(file, 0, SEEK_END));
    *size = (size_t)ftell(file);
    rewind(file);
    void *bytes = unset_bytes(*size);
    REQUIRE(fread(bytes, 1, *size, file) == *size && !fclose(file));
    return bytes;
}

void observe_describer(faceaa_describer describer) {
    const int width = random_int(1, 400), height = random_int(1, 400);
    const faceaa_frame frame = {.gray = random_image(width, height, 1)};
    const faceaa_face face = random_face(&frame.gray);
    const size_t size = (size_t)describer.dimension * sizeof(float);
    float *vector = unset_bytes(size);
    float clarity;
    const faceaa_status status = describer.describe(
        describer.model, &frame, &face, unset_bytes(describer.scratch_bytes), vector, &clarity);
    REQUIRE(status == FACEAA_OK || status == FACEAA_ERROR_NO_FACE);
    if (!status) observe(vector, size), observe(&clarity, sizeof clarity);
}

static uint64_t replay(const struct family *family) {
    REQUIRE(!faceaa_use_instruction_set(faceaa_available_instruction_set(set)));
    random_state = (uint64_t)seed * 0x9e3779b97f4a7c15u, checksum = 1;
    family->run();
    while (buffer_count) free(buffers[--buffer_count]);
    return checksum;
}

int main(int count, char **arguments) {
    REQUIRE(count > 1);
    models = arguments[1];
    const int rounds = count > 2 ? atoi(arguments[2]) : 1;
    int set_count = 0, differences = 0;
    while (faceaa_available_instruction_set(set_count))
        printf("%s ", faceaa_available_instruction_set(set_count++));
    for (const struct family *family = families; family < families + family_count; family++) {
        uint64_t total = 0;
        for (seed = 0; seed < family->cases * rounds; seed++) {
            set = 0;
            const uint64_t expected = replay(family);
            total += expected - 1;
            while (++set < set_count) {
                if (replay(family) == expected) continue;
                fprintf(stderr, "%s differs from plain C in case %d on %s\n", family->name, seed,
                        faceaa_instruction_set());
                differences++;
            }
        }
        REQUIRE(total); /* or it observed nothing */
        printf("\n%s %016llx", family->name, (unsigned long long)total);
    }
    printf("\n");
    return differences > 0;
}
