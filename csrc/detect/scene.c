#include "detect/scene.h"

#include <math.h>
#include <string.h>

/* A cell's side, as a share of the smallest window: the smallest face of all spans two cells. */
#define CELL_SHARE 0.2f
/* Past this change of exposure, a face that was too dark or too bright to find may show. */
#define LARGEST_GAIN 1.25f
/* A cell has changed if it is off by the rounding of two levels and NOISE_MULTIPLE times the mean
 * cell's difference, which is about five deviations of the noise. Much movement raises that mean
 * too, so PLAIN_LEVELS count whatever it is. */
#define ROUNDING_LEVELS 1.0f
#define NOISE_MULTIPLE 6.0f
#define PLAIN_LEVELS 8.0f

static int differs(const uint8_t *kept, const uint8_t *cells, int count) {
    int32_t kept_sum = 1, sum = 1;
    for (int i = 0; i < count; i++) kept_sum += kept[i], sum += cells[i];
    const float gain = (float)sum / (float)kept_sum;
    if (gain > LARGEST_GAIN || gain * LARGEST_GAIN < 1) return 1;

    enum { UNIT = 256 }; /* whole numbers, so that the loop is vectorised */
    const int32_t whole_gain = (int32_t)(gain * UNIT + 0.5f);
    int32_t total = 0, largest = 0;
    for (int i = 0; i < count; i++) {
        const int32_t expected = min_int(kept[i] * whole_gain, 255 * UNIT);
        const int32_t difference = max_int(cells[i] * UNIT - expected, expected - cells[i] * UNIT);
        total += difference;
        largest = max_int(largest, difference);
    }
    const float noise = NOISE_MULTIPLE * (float)total / (float)(count * UNIT);
    return (float)largest / UNIT > fminf(ROUNDING_LEVELS + noise, PLAIN_LEVELS);
}

int faceaa_scene_has_changed(faceaa_scene *scene, const faceaa_search *search,
                             const faceaa_image *gray) {
    const float shorter = (float)min_int(gray->width, gray->height);
    const float window = fminf(faceaa_search_window(search, gray), shorter / 4);
    /* A power of two, so that a cell is the plain mean of a block and no pixel falls between. */
    int side = 4;
    while (side < 64 && (float)side * 1.5f < CELL_SHARE * window) side *= 2;
    const int columns = gray->width / side, rows = gray->height / side, count = columns * rows;
    if (!count || count > SCENE_MOST_CELLS) return 1;

    uint8_t cells[SCENE_MOST_CELLS + FACEAA_BLOCK_PADDING];
    faceaa_average_blocks(gray, side, cells, search->scratch);
    if (scene->count == count && !differs(scene->cells, cells, count)) return 0;
    scene->count = count;
    memcpy(scene->cells, cells, (size_t)count);
    return 1;
}
