/* Tells a new frame from one that a dead camera hands out again. */
#ifndef FACEAA_FROZEN_H
#define FACEAA_FROZEN_H

#include <string.h>

#include "base/base.h"

/* A dead camera may cycle through its buffers, of which OpenCV and CameraX keep four. A longer
 * memory would take a short clip that is played forwards and backwards for a dead camera. */
enum { FROZEN_BUFFERS = 4 };

typedef struct {
    uint64_t digests[FROZEN_BUFFERS], last;
    unsigned oldest;
    int known_in_a_row;
} faceaa_seen_frames;

/* A running sum of a few rows. Sensor noise changes it; a frozen camera does not. */
static inline uint64_t faceaa_frame_digest(const faceaa_image *gray) {
    enum { ROWS = 24 };
    uint64_t sum = 1, sum_of_sums = 0;
    for (int row = 0; row < ROWS; row++) {
        const uint8_t *pixels =
            gray->pixels + (2 * row + 1) * gray->height / (2 * ROWS) * gray->stride;
        for (int x = 0; x + 8 <= gray->width; x += 8) {
            uint64_t word;
            memcpy(&word, pixels + x, sizeof word);
            sum_of_sums += sum += word;
        }
    }
    return sum_of_sums ^ (sum << 32 | sum >> 32);
}

/* Whether it repeats the last frame, or a whole round of the buffers has brought nothing new. */
static inline int faceaa_frame_is_repeated(faceaa_seen_frames *seen, const faceaa_image *gray) {
    const uint64_t digest = faceaa_frame_digest(gray);
    if (digest == seen->last) return 1;
    seen->last = digest;
    for (int index = 0; index < FROZEN_BUFFERS; index++)
        if (seen->digests[index] == digest) {
            seen->known_in_a_row = min_int(seen->known_in_a_row + 1, FROZEN_BUFFERS);
            return seen->known_in_a_row == FROZEN_BUFFERS;
        }
    seen->digests[seen->oldest++ % FROZEN_BUFFERS] = digest;
    seen->known_in_a_row = 0;
    return 0;
}

#endif
