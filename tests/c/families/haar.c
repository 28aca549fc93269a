#include "harness.h"
#include "base/pack.h"

enum { STAGES = 5, STAGE_TREES = 7, TREES = STAGES * STAGE_TREES, MAX_NODES = 3 * TREES };

/* A box cut in two, in three, in a checker or not at all; upright or tilted. */
static void draw_feature(const int32_t window[2], int tilted, int32_t boxes[3][4],
                         float weights[3]) {
    const int kind = random_int(0, 3), across = kind == 1 ? 3 : 2, down = kind == 2 ? 2 : 1;
    const int room = min_int(window[0], window[1]);
    const int width = random_int(1, (tilted ? room - down : window[0]) / across);
    const int height = random_int(1, (tilted ? room - width * across : window[1]) / down);
    const int x = random_int(tilted * height * down, window[0] - width * across);
    const int y = random_int(0, window[1] - height * down - tilted * width * across);
    const int32_t drawn[3][4] = {{x, y, width * across, height * down},
                                 {x + width, y + tilted * width, width, height},
                                 {x - tilted * height, y + height, width, height}};
    for (int i = 0; i < 12; i++) boxes[i / 4][i % 4] = drawn[i / 4][i % 4];
    weights[0] = kind == 3 ? -0.75f : -1, weights[1] = kind == 3 ? 1.5f : (float)across,
    weights[2] = kind == 2 ? 2 : 0;
}

/* Each stage passes most windows, so that there are hits in any picture. */
static const void *random_cascade(size_t *size) {
    int32_t window[2], stage_trees[STAGES], tree_nodes[TREES], children[MAX_NODES][2] = {{0}},
                                                               boxes[MAX_NODES][3][4];
    float stage_thresholds[STAGES], thresholds[MAX_NODES], votes[MAX_NODES][2],
        weights[MAX_NODES][3];
    uint8_t tilted[MAX_NODES];
    const int tilts = random_int(0, 1);
    size_t nodes = 0;
    for (int i = 0; i < 2; i++) window[i] = random_int(5, 36);
    for (int i = 0; i < STAGES; i++)
        stage_trees[i] = STAGE_TREES, stage_thresholds[i] = random_float(-1.5f, 0);
    for (int tree = 0; tree < TREES; tree++) {
        tree_nodes[tree] = max_int(random_int(-3, 3), 1);
        for (int i = 0; i < tree_nodes[tree]; i++, nodes++) {
            if (i + 1 < tree_nodes[tree]) children[nodes][random_int(0, 1)] = i + 1;
            thresholds[nodes] = random_float(-0.03f, 0.03f);
            votes[nodes][0] = random_float(-1, 1), votes[nodes][1] = -votes[nodes][0];
            tilted[nodes] = tilts && random_int(0, 1);
            draw_feature(window, tilted[nodes], boxes[nodes], weights[nodes]);
        }
    }
    const faceaa_array arrays[] = {{"window", FACEAA_I32, 2, window},
                                   {"stage_trees", FACEAA_I32, STAGES, stage_trees},
                                   {"tree_nodes", FACEAA_I32, TREES, tree_nodes},
                                   {"stage_thresholds", FACEAA_F32, STAGES, stage_thresholds},
                                   {"thresholds", FACEAA_F32, nodes, thresholds},
                                   {"children", FACEAA_I32, 2 * nodes, children},
                                   {"votes", FACEAA_F32, 2 * nodes, votes},
                                   {"rectangles", FACEAA_I32, 12 * nodes, boxes},
                                   {"weights", FACEAA_F32, 3 * nodes, weights},
                                   {"tilted", FACEAA_U8, nodes, tilted}};
    const uint32_t count = sizeof arrays / sizeof *arrays;
    void *bytes = unset_bytes(*size = faceaa_pack_write("cascade", 1, arrays, count, NULL, 0));
    faceaa_pack_write("cascade", 1, arrays, count, bytes, *size);
    return bytes;
}

FAMILY(haar, 24) {
    size_t size;
    const void *bytes = random_int(0, 7) ? random_cascade(&size) : bundled("cascade.bin", &size);
    faceaa_cascade *cascade;
    REQUIRE(!faceaa_cascade_load(bytes, size, &cascade));
    const int least = random_int(0, 7) ? 50 : 1;
    const int width = random_int(least, 3 * least + 30), height = random_int(least, 2 * least + 30);
    const faceaa_image image = random_image(width, height, 1);
    faceaa_scan_settings settings = {.scale_factor = random_float(1.1f, 1.7f)};
    settings.min_window = random_int(0, 3) ? 0 : random_int(1, 60);
    settings.max_window = random_int(0, 3) ? 0 : settings.min_window;
    settings.min_neighbors = random_int(0, 3) == 0;
    settings.min_deviation = (float)random_int(0, 10);
    /* The scratch of a scan must also serve a smaller image and a larger window. */
    void *scratch = unset_bytes(
        faceaa_scan_scratch_bytes(cascade, width + random_int(0, 1), height, &settings));
    settings.min_window += random_int(0, 1);
    const int capacity = random_int(1, 9000);
    faceaa_box *boxes = unset_bytes((size_t)capacity * sizeof *boxes);
    int32_t *neighbours = unset_bytes((size_t)capacity * sizeof *neighbours);
    int count;
    REQUIRE(!faceaa_scan(cascade, &image, &settings, scratch, boxes, neighbours, capacity, &count));
    observe(boxes, (size_t)count * sizeof *boxes);
    observe(neighbours, (size_t)count * sizeof *neighbours);
    faceaa_cascade_free(cascade);
}
