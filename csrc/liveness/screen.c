#include <math.h>
#include <stdlib.h>

#include "base/engine.h"

#define GROWTH 2.7 /* of the face's box, as the network was trained */

enum { SIDE = FACEAA_SCREEN_SIDE };
/* Averaging over blocks of this many pixels a side takes out a sensor's colour noise. */
enum { BLOCK = 5, BLOCKS_ACROSS = SIDE / BLOCK, BLOCKS = BLOCKS_ACROSS * BLOCKS_ACROSS };
/* A tint is colour that a cubic in the brightness explains. */
enum { TINT_TERMS = 4 };

struct faceaa_screen {
    faceaa_engine engine;
};

typedef struct {
    int before, after;
    float share; /* of `after` */
} tap;

/* One axis of the box, grown about its centre, slid inside the frame and sampled bilinearly. */
static void place_taps(double start, double size, double growth, int frame_size, tap taps[SIDE]) {
    const double grown = size * growth;
    const double from = fmax(fmin(start + size / 2 - grown / 2, frame_size - 1 - grown), 0);
    const int first = (int)from, last = min_int((int)(from + grown), frame_size - 1);
    for (int i = 0; i < SIDE; i++) {
        const double place = fmax((i + 0.5) * (last - first + 1) / SIDE - 0.5, 0);
        const int before = first + (int)place;
        taps[i] = (tap){before, min_int(before + 1, last), (float)(place - floor(place))};
    }
}

static float between(float before, float after, float share) {
    return before + share * (after - before);
}

/* Nothing is smoothed, as the network tells a screen partly by its aliasing. */
static void cut_surroundings(const faceaa_image *color, faceaa_box box, uint8_t *crop) {
    const double growth =
        fmin(GROWTH, fmin((color->width - 1.0) / box.width, (color->height - 1.0) / box.height));
    tap columns[SIDE], rows[SIDE];
    place_taps(box.x, box.width, growth, color->width, columns);
    place_taps(box.y, box.height, growth, color->height, rows);
    for (const tap *y = rows; y < rows + SIDE; y++) {
        const uint8_t *upper = color->pixels + y->before * color->stride;
        const uint8_t *lower = color->pixels + y->after * color->stride;
        for (const tap *x = columns; x < columns + SIDE; x++)
            for (int channel = 0; channel < 3; channel++) {
                const int left = 3 * x->before + channel, right = 3 * x->after + channel;
                const float above = between(upper[left], upper[right], x->share);
                const float below = between(lower[left], lower[right], x->share);
                *crop++ = (uint8_t)(between(above, below, y->share) + 0.5f);
            }
    }
}

static double dot(const double *one, const double *other) {
    double sum = 0;
    for (int i = 0; i < BLOCKS; i++) sum += one[i] * other[i];
    return sum;
}

/* The root mean square of what is left of the blocks' colours once any tint is taken out. */
static float color_levels(const uint8_t *crop) {
    /* The powers of the brightness, and then the three channels. */
    double rows[TINT_TERMS + 3][BLOCKS] = {{0}};
    double (*channels)[BLOCKS] = rows + TINT_TERMS;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            for (int channel = 0; channel < 3; channel++)
                channels[channel][y / BLOCK * BLOCKS_ACROSS + x / BLOCK] += *crop++;
    for (int i = 0; i < BLOCKS; i++) {
        const double brightness = (channels[0][i] + channels[1][i] + channels[2][i]) / 255;
        rows[0][i] = 1;
        for (int term = 1; term < TINT_TERMS; term++)
            rows[term][i] = rows[term - 1][i] * brightness;
    }
    /* Gram-Schmidt. In a flat picture a power has nothing left but rounding, and is left out. */
    for (int term = 0; term < TINT_TERMS; term++) {
        const double square = dot(rows[term], rows[term]);
        if (square < 1e-9) continue;
        for (int later = term + 1; later < TINT_TERMS + 3; later++) {
            const double along = dot(rows[later], rows[term]) / square;
            for (int i = 0; i < BLOCKS; i++) rows[later][i] -= along * rows[term][i];
        }
    }
    double left = 0;
    for (int channel = 0; channel < 3; channel++) left += dot(channels[channel], channels[channel]);
    return (float)(sqrt(left / (3 * BLOCKS)) / (BLOCK * BLOCK));
}

faceaa_status faceaa_screen_read(const faceaa_screen *screen, const faceaa_image *color,
                                 faceaa_box box, faceaa_screen_scratch *scratch,
                                 faceaa_screen_reading *reading) {
    *reading = (faceaa_screen_reading){0};
    if (!color->pixels) return FACEAA_OK;
    const faceaa_status status = faceaa_check_image(color, 3);
    if (status) return status;
    if (box.width < 1 || box.height < 1) return FACEAA_ERROR_ARGUMENT;
    cut_surroundings(color, box, scratch->crop);
    const float levels = color_levels(scratch->crop);
    if (!screen || levels < FACEAA_SCREEN_LEAST_COLOR_LEVELS) {
        reading->color_levels = levels;
        return FACEAA_OK;
    }

    float logits[ENGINE_GROUP]; /* three, and zeros */
    faceaa_engine_run(&screen->engine, scratch->crop, scratch->maps, logits);
    /* The middle class is the live one, and the other two are attacks. */
    const float attack = fmaxf(logits[0], logits[2]) + log1pf(expf(-fabsf(logits[0] - logits[2])));
    *reading = (faceaa_screen_reading){levels, logits[1] - attack};
    return FACEAA_OK;
}

static faceaa_status load(faceaa_engine *engine, const void *bytes, size_t size) {
    const faceaa_status status = faceaa_engine_open(engine, bytes, size);
    if (status) return status;
    const int fits =
        engine->width == SIDE && engine->height == SIDE && engine->channels == 3 &&
        engine->output_count == ENGINE_GROUP &&
        faceaa_engine_scratch_bytes(engine) <= sizeof((faceaa_screen_scratch *)0)->maps;
    return fits ? FACEAA_OK : FACEAA_ERROR_MISMATCH;
}

faceaa_status faceaa_screen_load(const void *bytes, size_t size, faceaa_screen **screen) {
    *screen = NULL;
    faceaa_screen *loaded = calloc(1, sizeof *loaded);
    const faceaa_status status = loaded ? load(&loaded->engine, bytes, size) : FACEAA_ERROR_MEMORY;
    if (status)
        faceaa_screen_free(loaded);
    else
        *screen = loaded;
    return status;
}

void faceaa_screen_free(faceaa_screen *screen) {
    if (screen) faceaa_engine_close(&screen->engine);
    free(screen);
}
