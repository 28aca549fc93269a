/* Checks a packed cascade and arranges it for the kernels. docs/detector.md describes the arrays.
 */
#include "detect/cascade.h"

#include <math.h>
#include <stdlib.h>

#include "base/pack.h"

enum {
    RECTANGLES = 3,      /* of a feature, at most */
    SIGNED_AREA = 128,   /* so many pixels of 255 fit a signed 16-bit sum */
    UNSIGNED_AREA = 257, /* and so many an unsigned one */
    MAX_CORNERS = 1 << 22,
    MAX_WEIGHT = 1 << 14
};
static const float STAGE_SLACK = 1e-5f; /* OpenCV lowers every stage's threshold by this */

typedef struct {
    size_t stage_count, tree_count, node_count;
    const int32_t *window, *stage_trees, *tree_nodes, *children, *rectangles;
    const float *stage_thresholds, *thresholds, *votes, *weights;
    const uint8_t *tilted;
} source;

typedef struct {
    int count, tilted;
    faceaa_box boxes[RECTANGLES];
    float weights[RECTANGLES];
} feature;

/* A feature in one of the shapes. HAAR_PIECES leaves the rest unset. */
typedef struct {
    haar_shape shape;
    int16_t weight;
    int32_t corners[9];
} form;

typedef struct {
    faceaa_cascade *cascade;
    int32_t stumps, nodes, pieces, corners;
} builder;

static feature feature_of(const source *from, size_t node) {
    feature result = {.tilted = from->tilted[node] != 0};
    for (size_t i = node * RECTANGLES; i < (node + 1) * RECTANGLES; i++) {
        const int32_t *box = from->rectangles + 4 * i;
        if (from->weights[i] == 0) continue;
        result.boxes[result.count] = (faceaa_box){box[0], box[1], box[2], box[3]};
        result.weights[result.count++] = from->weights[i];
    }
    return result;
}

static int lies_inside(faceaa_box box, int tilted, int64_t width, int64_t height) {
    if (box.x < 0 || box.y < 0 || box.width < 1 || box.height < 1 || box.width > width - box.x)
        return 0;
    return tilted ? box.height <= box.x && box.height <= height - box.y - box.width
                  : box.height <= height - box.y;
}

/* The two corners that are added, then the two that are subtracted. */
static void corners_of(faceaa_box box, int tilted, int32_t corners[4]) {
    const int32_t origin = box.x | box.y << 8 | tilted << 16;
    const int32_t along = box.width * (tilted ? 256 + 1 : 1),
                  down = box.height * (tilted ? 256 - 1 : 256);
    corners[0] = origin, corners[1] = origin + along + down;
    corners[2] = origin + along, corners[3] = origin + down;
}

/* In pixels. Tilted boxes are upright along the diagonals x + y and y - x. */
static int overlap(const feature *of, int first, int second) {
    faceaa_box pair[2] = {of->boxes[first], of->boxes[second]};
    for (faceaa_box *box = pair; of->tilted && box < pair + 2; box++)
        *box = (faceaa_box){box->x + box->y, box->y - box->x, 2 * box->width, 2 * box->height};
    const faceaa_box a = pair[0], b = pair[1];
    const int across = min_int(a.x + a.width, b.x + b.width) - max_int(a.x, b.x);
    const int down = min_int(a.y + a.height, b.y + b.height) - max_int(a.y, b.y);
    return max_int(across, 0) * max_int(down, 0) >> of->tilted;
}

/* Recognises only the usual build: separate boxes of whole weight inside one of weight -1. */
static int fits_16_bits(const feature *of) {
    if (of->count < 2 || of->weights[0] != -1 || (of->count == 3 && overlap(of, 1, 2))) return 0;
    int negative = overlap(of, 0, 0), positive = 0;
    for (int i = 1; i < of->count; i++) {
        const int area = overlap(of, i, i), weight = (int)of->weights[i];
        if (weight < 1 || (float)weight != of->weights[i] || overlap(of, 0, i) != area) return 0;
        negative -= area;
        positive += (weight - 1) * area;
    }
    return negative <= SIGNED_AREA && positive <= SIGNED_AREA;
}

/* Orders the corners so that their factors are `sign` times the pattern, if that can be done. */
static int match(const int32_t *corners, const int *factors, int count, const int *pattern,
                 int sign, form *result) {
    const int wanted = haar_corner_count(result->shape);
    int used[4 * RECTANGLES] = {0}, present = 0;
    for (int i = 0; i < count; i++) present += factors[i] != 0;
    if (present != wanted) return 0;
    for (int slot = 0; slot < wanted; slot++) {
        int i = 0;
        while (i < count && (used[i] || factors[i] != sign * pattern[slot])) i++;
        if (i == count) return 0;
        used[i] = 1;
        result->corners[slot] = corners[i];
    }
    result->weight = (int16_t)sign;
    return 1;
}

static form form_of(const feature *of) {
    static const int edge[] = {1, 1, -1, -1, 2, -2}, checker[] = {1, 1, 1, 1, -2, -2, -2, -2, 4};
    if (!fits_16_bits(of)) return (form){.shape = HAAR_PIECES};
    int32_t corners[4 * RECTANGLES];
    int factors[4 * RECTANGLES];
    const int count = 4 * of->count;
    for (int i = 0; i < of->count; i++) corners_of(of->boxes[i], of->tilted, corners + 4 * i);
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (corners[first] != corners[i]) first++;
        factors[i] = 0;
        factors[first] += (int)of->weights[i / 4] * (i % 4 < 2 ? 1 : -1);
    }
    form result = {.shape = HAAR_EDGE};
    if (match(corners, factors, count, edge, 1, &result)) return result;
    result.shape = HAAR_CHECKER;
    for (int sign = -1; sign <= 1; sign += 2)
        if (match(corners, factors, count, checker, sign, &result)) return result;
    if (of->count > 2) return (form){.shape = HAAR_PIECES};
    result = (form){.shape = HAAR_LINE, .weight = (int16_t)of->weights[1]};
    for (int i = 0; i < 8; i++) result.corners[i] = corners[i < 4 ? i ^ 2 : i];
    return result;
}

/* The width of the strips into which a box is cut. */
static int piece_width(faceaa_box box, int tilted) {
    return UNSIGNED_AREA / (box.height << tilted);
}

static void add_corners(builder *into, const int32_t *corners, int count) {
    faceaa_cascade *cascade = into->cascade;
    for (int i = 0; i < count; i++, into->corners++) {
        const int x = corners[i] & 255, y = corners[i] >> 8 & 255, plane = corners[i] >> 16;
        cascade->planes = max_int(cascade->planes, plane + 1);
        cascade->corners[into->corners] = corners[i];
        cascade->gathered_offsets[into->corners] =
            ((plane * (cascade->height + 1) + y) * (cascade->width + 1) + x) * HAAR_CELL_BYTES;
    }
}

static void add_pieces(builder *into, const feature *of) {
    for (int i = 0; i < of->count; i++) {
        const faceaa_box box = of->boxes[i];
        const int step = piece_width(box, of->tilted);
        for (int done = 0; done < box.width; done += step) {
            const faceaa_box piece = {box.x + done, box.y + done * of->tilted,
                                      min_int(step, box.width - done), box.height};
            int32_t corners[4];
            corners_of(piece, of->tilted, corners);
            add_corners(into, corners, 4);
            into->cascade->piece_weights[into->pieces++] = of->weights[i];
        }
    }
}

/* A power of two that keeps every sum of the stage's votes, and its threshold, within 30 bits. */
static double vote_scale(const source *from, size_t stage, size_t first_node, size_t end_node) {
    double bound = 1 + fabs(from->stage_thresholds[stage]), scale = 1 << 30;
    for (size_t i = 2 * first_node; i < 2 * end_node; i++) bound += fabs(from->votes[i]);
    while (bound * scale > 1 << 30) scale /= 2;
    return scale;
}

static void add_node(builder *into, haar_stage *stage, const source *from, size_t node,
                     int position, int is_stump, const form *shaped, double scale) {
    const float threshold = from->thresholds[node];
    const int32_t *children = from->children + 2 * node;
    int32_t votes[2];
    for (int side = 0; side < 2; side++)
        votes[side] = children[side] ? 0 : (int32_t)rint(from->votes[2 * node + side] * scale);
    const int32_t first_piece = into->pieces;
    if (shaped->shape == HAAR_PIECES) {
        const feature whole = feature_of(from, node);
        add_pieces(into, &whole);
    } else {
        add_corners(into, shaped->corners, haar_corner_count(shaped->shape));
    }
    if (is_stump) {
        into->cascade->stumps[into->stumps++] =
            (haar_stump){threshold, votes[0] - votes[1], {shaped->weight, shaped->weight}};
        stage->stump_counts[shaped->shape]++;
        stage->start += votes[1];
    } else {
        into->cascade->nodes[into->nodes++] =
            (haar_node){threshold,
                        {votes[0], votes[1]},
                        {(uint8_t)children[0], (uint8_t)children[1]},
                        (uint8_t)position,
                        (uint8_t)shaped->shape,
                        {shaped->weight, shaped->weight},
                        first_piece,
                        into->pieces - first_piece};
        stage->node_count++;
    }
    stage->cost++;
}

static void add_stages(builder *into, const source *from, const form *forms) {
    const int32_t *trees = from->tree_nodes;
    size_t first_node = 0;
    for (size_t index = 0; index < from->stage_count; index++) {
        const int tree_count = from->stage_trees[index];
        size_t end_node = first_node;
        for (int tree = 0; tree < tree_count; tree++) end_node += (size_t)trees[tree];
        const double scale = vote_scale(from, index, first_node, end_node);
        const float threshold = from->stage_thresholds[index] - STAGE_SLACK;
        haar_stage *stage = into->cascade->stages + index;
        *stage = (haar_stage){.first_stump = into->stumps,
                              .first_node = into->nodes,
                              .first_corner = into->corners,
                              .start = -(int32_t)rint(threshold * scale)};
        for (haar_shape pass = HAAR_EDGE; pass <= HAAR_PIECES; pass++) {
            size_t root = first_node;
            for (int tree = 0; tree < tree_count; root += (size_t)trees[tree++]) {
                if (pass != (trees[tree] == 1 ? forms[root].shape : HAAR_PIECES)) continue;
                for (int i = 0; i < trees[tree]; i++)
                    add_node(into, stage, from, root + i, i, pass != HAAR_PIECES, forms + root + i,
                             scale);
            }
        }
        stage->corner_count = into->corners - stage->first_corner;
        into->cascade->most_corners = max_int(into->cascade->most_corners, stage->corner_count);
        trees += tree_count;
        first_node = end_node;
    }
}

/* Whether these positive counts add up to `total`. */
static int adds_up(const int32_t *counts, size_t count, size_t total) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (counts[i] < 1) return 0;
        sum += (uint64_t)counts[i];
    }
    return count && sum == total;
}

/* Every node but the root has one parent, which comes before it. */
static int is_tree(const int32_t *children, int node_count) {
    uint8_t parents[FACEAA_CASCADE_MAX_TREE_NODES] = {0};
    int links = 0;
    for (int i = 0; i < 2 * node_count; i++) {
        if (!children[i]) continue;
        if (children[i] <= i / 2 || children[i] >= node_count || parents[children[i]]++) return 0;
        links++;
    }
    return links == node_count - 1;
}

static faceaa_status read_source(const faceaa_pack *pack, source *from) {
    from->stage_trees = faceaa_pack_find(pack, "stage_trees", FACEAA_I32, &from->stage_count);
    from->tree_nodes = faceaa_pack_find(pack, "tree_nodes", FACEAA_I32, &from->tree_count);
    from->thresholds = faceaa_pack_find(pack, "thresholds", FACEAA_F32, &from->node_count);
    const size_t nodes = from->node_count;
    if (!adds_up(from->stage_trees, from->stage_count, from->tree_count) ||
        !adds_up(from->tree_nodes, from->tree_count, nodes) ||
        !(from->window = faceaa_pack_exact(pack, "window", FACEAA_I32, 2)) ||
        !(from->stage_thresholds =
              faceaa_pack_exact(pack, "stage_thresholds", FACEAA_F32, from->stage_count)) ||
        !(from->children = faceaa_pack_exact(pack, "children", FACEAA_I32, 2 * nodes)) ||
        !(from->votes = faceaa_pack_exact(pack, "votes", FACEAA_F32, 2 * nodes)) ||
        !(from->rectangles =
              faceaa_pack_exact(pack, "rectangles", FACEAA_I32, 4 * RECTANGLES * nodes)) ||
        !(from->weights = faceaa_pack_exact(pack, "weights", FACEAA_F32, RECTANGLES * nodes)) ||
        !(from->tilted = faceaa_pack_exact(pack, "tilted", FACEAA_U8, nodes)) ||
        min_int(from->window[0], from->window[1]) < 3)
        return FACEAA_ERROR_DAMAGED;
    if (max_int(from->window[0], from->window[1]) > FACEAA_CASCADE_MAX_SIDE ||
        from->stage_count > FACEAA_CASCADE_MAX_STAGES || nodes > FACEAA_CASCADE_MAX_NODES)
        return FACEAA_ERROR_LIMIT;
    for (size_t tree = 0, root = 0; tree < from->tree_count;
         root += (size_t)from->tree_nodes[tree++]) {
        if (from->tree_nodes[tree] > FACEAA_CASCADE_MAX_TREE_NODES) return FACEAA_ERROR_LIMIT;
        if (!is_tree(from->children + 2 * root, from->tree_nodes[tree]))
            return FACEAA_ERROR_DAMAGED;
    }
    return FACEAA_OK;
}

/* Checks each feature, finds its form, and counts the corners of all. */
static faceaa_status find_forms(const source *from, form *forms, size_t *corner_count) {
    for (size_t node = 0; node < from->node_count; node++) {
        const feature whole = feature_of(from, node);
        int pieces = 0;
        for (int i = 0; i < whole.count; i++) {
            if (!lies_inside(whole.boxes[i], whole.tilted, from->window[0], from->window[1]) ||
                fabs(whole.weights[i]) > MAX_WEIGHT)
                return FACEAA_ERROR_DAMAGED;
            pieces += (whole.boxes[i].width - 1) / piece_width(whole.boxes[i], whole.tilted) + 1;
        }
        const haar_shape shape = (forms[node] = form_of(&whole)).shape;
        *corner_count += (size_t)haar_corner_count(shape) * (shape == HAAR_PIECES ? pieces : 1);
    }
    return *corner_count > MAX_CORNERS ? FACEAA_ERROR_LIMIT : FACEAA_OK;
}

static faceaa_cascade *arrange(const source *from, const form *forms, size_t corner_count) {
    const size_t stump_bytes = from->node_count * sizeof(haar_stump);
    const size_t node_bytes = from->node_count * sizeof(haar_node);
    const size_t corner_bytes =
        corner_count * sizeof(int32_t) + FACEAA_ALIGNMENT; /* read by vectors */
    faceaa_cascade *cascade =
        calloc(1, sizeof *cascade + faceaa_carved_bytes(stump_bytes) +
                      faceaa_carved_bytes(node_bytes) + 3 * faceaa_carved_bytes(corner_bytes));
    if (!cascade) return NULL;
    void *cursor = cascade + 1;
    cascade->width = from->window[0], cascade->height = from->window[1];
    cascade->stage_count = (int32_t)from->stage_count, cascade->planes = 1;
    cascade->stumps = faceaa_carve(&cursor, stump_bytes);
    cascade->nodes = faceaa_carve(&cursor, node_bytes);
    cascade->piece_weights = faceaa_carve(&cursor, corner_bytes);
    cascade->corners = faceaa_carve(&cursor, corner_bytes);
    cascade->gathered_offsets = faceaa_carve(&cursor, corner_bytes);
    add_stages(&(builder){.cascade = cascade}, from, forms);
    return cascade;
}

faceaa_status faceaa_cascade_load(const void *bytes, size_t size, faceaa_cascade **out) {
    if (!out) return FACEAA_ERROR_ARGUMENT;
    *out = NULL;
    faceaa_pack pack;
    source from;
    form *forms = NULL;
    size_t corner_count = 0;
    faceaa_status status = faceaa_pack_open(&pack, bytes, size, "cascade", 1);
    if (!status) status = read_source(&pack, &from);
    if (!status && !(forms = malloc(from.node_count * sizeof *forms))) status = FACEAA_ERROR_MEMORY;
    if (!status) status = find_forms(&from, forms, &corner_count);
    if (!status && !(*out = arrange(&from, forms, corner_count))) status = FACEAA_ERROR_MEMORY;
    free(forms);
    faceaa_pack_close(&pack);
    return status;
}

void faceaa_cascade_free(faceaa_cascade *cascade) { free(cascade); }
