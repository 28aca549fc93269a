#include "lock/feed.h"

#include <math.h>

#include "base/luma.h"

/* A checksum of a few rows. Sensor noise changes it; a dead camera does not. */
static uint32_t digest_of(const faceaa_image *gray) {
    enum { ROWS = 24, RUN = 2048 };
    /* A product with it mixes the bits upwards. */
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15u;
    const int width = gray->width / 8 * 8;
    uint64_t digest = 0, words[RUN / 8];
    int rows[ROWS];
    for (int row = 0; row < ROWS; row++) rows[row] = (2 * row + 1) * gray->height / (2 * ROWS);
    for (int row = 0; row < ROWS; row++) {
        uint64_t sum = 0, sum_of_sums = 0;
        if (row + 2 < ROWS) faceaa_luma_fetch_row(gray, rows[row + 2]);
        for (int x = 0; x < width; x += RUN) {
            const int count = min_int(RUN, width - x);
            faceaa_luma_copy(gray, x, rows[row], count, (uint8_t *)words);
            for (int word = 0; word < count / 8; word++) {
                sum += words[word];
                sum_of_sums += sum;
            }
        }
        digest = (digest ^ digest >> 32 ^ sum) * golden_ratio;
        digest = (digest ^ digest >> 32 ^ sum_of_sums) * golden_ratio;
    }
    return (uint32_t)(digest >> 32);
}

static int contains(const uint32_t *digests, int count, uint32_t digest) {
    int found = 0; /* with no early exit, so that the loop is vectorised */
    for (int index = 0; index < count; index++) found |= digests[index] == digest;
    return found;
}

/* Invariant 5: a frame that equals any of the last minute's is not fresh. */
faceaa_novelty faceaa_feed_recall(faceaa_frame_memory *memory, const faceaa_image *gray,
                                  double time, double now) {
    const uint32_t digest = digest_of(gray);
    while (memory->first < memory->end &&
           (memory->end - memory->first == REMEMBERED_FRAMES ||
            memory->times[memory->first % REMEMBERED_FRAMES] < now - REMEMBERED_SECONDS))
        memory->first++;
    const int count = (int)(memory->end - memory->first),
              first = (int)(memory->first % REMEMBERED_FRAMES);
    const int unwrapped = min_int(count, REMEMBERED_FRAMES - first);
    faceaa_novelty novelty = FRAME_NEW;
    if (count && memory->digests[(memory->end - 1) % REMEMBERED_FRAMES] == digest) {
        novelty = FRAME_AGAIN;
        memory->end--; /* a host that polls one frame must not push the others out */
    } else if (contains(memory->digests + first, unwrapped, digest) ||
               contains(memory->digests, count - unwrapped, digest)) {
        novelty = FRAME_OLD;
    }
    memory->digests[memory->end % REMEMBERED_FRAMES] = digest;
    memory->times[memory->end++ % REMEMBERED_FRAMES] = fmax(time, now);
    return novelty;
}

faceaa_feed faceaa_feed_start(void) {
    return (faceaa_feed){
        .stamp = -INFINITY, .stamp_arrival = NAN, .frame_seconds = USUAL_FRAME_SECONDS};
}

static faceaa_observation moment(double time, faceaa_view view) {
    return (faceaa_observation){.time = time, .view = view};
}

/* Invariant 6: a frame whose timestamp cannot be believed earns nothing, but time passes on it all
 * the same. A repeated frame takes no time of its own, so a host may poll as fast as it likes. */
faceaa_observation faceaa_feed_judge(faceaa_feed *feed, faceaa_delivery frame, double now,
                                     double expiry_seconds) {
    const double step = frame.stamp - feed->stamp;
    const int in_order = step >= 0 && frame.stamp > now - expiry_seconds;
    if (frame.stamp == INFINITY) return moment(INFINITY, VIEW_NOTHING);
    if (in_order && !frame.is_repeated && step >= SHORTEST_FRAME_SECONDS) {
        if (isfinite(step))
            feed->frame_seconds = fmin(fmax(step, USUAL_FRAME_SECONDS), STALE_SECONDS);
        feed->stamp = frame.stamp;
        feed->stamp_arrival = frame.arrival;
        return moment(frame.stamp, VIEW_EMPTY);
    }

    faceaa_observation seen = !in_order           ? moment(now + feed->frame_seconds, VIEW_UNTIMED)
                              : frame.is_repeated ? moment(frame.stamp, VIEW_REPEATED)
                                                  : moment(now + USUAL_FRAME_SECONDS, VIEW_NOTHING);
    /* Only the live clock can tell a hung camera from a host that polls a healthy one. */
    const int stamps_advance = in_order && frame.stamp - now >= SHORTEST_FRAME_SECONDS;
    const double waited = frame.arrival - feed->stamp_arrival;
    if (!stamps_advance && waited > STALE_SECONDS)
        seen.time = fmax(seen.time, feed->stamp + waited);
    return seen;
}
