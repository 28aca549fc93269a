#include "liveness/life_sheet.h"

#include <math.h>
#include <string.h>

#include "base/patch.h"

/* In portrait pixels. */
#define EYE_DISTANCE 36.0f
#define MIDDLE_X 35.5f
#define EYE_ROW 19.5f
#define SETTLED_SHIFT 0.05f
enum { MOST_STEPS = 10, QUARTER_WIDTH = 27, QUARTER_HEIGHT = 30 };

/* What a flat picture can do, each to first order. A slip is fitted with the first three alone. */
enum {
    SHIFT_X,
    SHIFT_Y,
    OFFSET,
    STRETCH_X,
    SHEAR_X,
    SHEAR_Y,
    STRETCH_Y,
    GAIN,
    SLOPE_X,
    SLOPE_Y,
    BLUR_X,
    BLUR_Y,
    TERMS,
    SLIP_TERMS = OFFSET + 1
};

typedef enum { ALL, AROUND_EYES } selection;
typedef struct {
    int left, top, right, bottom;
    selection kept;
} area;

static const area UPPER_FACE = {5, 4, 67, 46, AROUND_EYES};
enum { LARGEST_AREA = 62 * 42 };
enum { EYE_CORNERS = 4 };
static const area CORNERS[EYE_CORNERS] = {
    {7, 16, 11, 24, ALL}, {25, 16, 29, 24, ALL}, {43, 16, 47, 24, ALL}, {61, 16, 65, 24, ALL}};
static const area CHEEKS = {12, 38, 60, 50, ALL};
#define DARK_LENS_SHARE                                                                            \
    0.45f /* of the cheeks' grey level: a lens that passes a sixth of the light */
static const area MOUTH = {16, 52, 56, 72, ALL};

/* Takes a point of the earlier portrait to the later one: origin + x across + y down. */
typedef struct {
    faceaa_point origin, across, down;
} affine;

/* Least squares by the normal equations, over the pixels of one area. */
typedef struct {
    float products[TERMS][TERMS], sums[TERMS];
    int pixels;
    float terms[LARGEST_AREA][TERMS], changes[LARGEST_AREA];
} equations;

static faceaa_point apply(affine map, float x, float y) {
    return (faceaa_point){map.origin.x + map.across.x * x + map.down.x * y,
                          map.origin.y + map.across.y * x + map.down.y * y};
}

static faceaa_point midway(const faceaa_point *points, int first, int second) {
    return (faceaa_point){(points[first].x + points[second].x) / 2,
                          (points[first].y + points[second].y) / 2};
}

static faceaa_point mouth_of(const faceaa_portrait *portrait) {
    const faceaa_point mouth = midway(portrait->landmarks, FACEAA_MOUTH_LEFT, FACEAA_MOUTH_RIGHT);
    return (faceaa_point){mouth.x - MIDDLE_X, mouth.y - EYE_ROW};
}

size_t faceaa_portrait_scratch_bytes(void) {
    return faceaa_patch_scratch_bytes(PORTRAIT_WIDTH, PORTRAIT_HEIGHT, 1) +
           faceaa_carved_bytes(sizeof(equations));
}

int faceaa_portrait_take(const faceaa_image *gray, const faceaa_face *face,
                         faceaa_portrait *portrait, void *scratch) {
    const faceaa_point places[] = {{MIDDLE_X - EYE_DISTANCE / 2, EYE_ROW},
                                   {MIDDLE_X + EYE_DISTANCE / 2, EYE_ROW}};
    const faceaa_point eyes[] = {
        midway(face->landmarks, FACEAA_LEFT_EYE_OUTER, FACEAA_LEFT_EYE_INNER),
        midway(face->landmarks, FACEAA_RIGHT_EYE_OUTER, FACEAA_RIGHT_EYE_INNER)};
    const faceaa_similarity map = faceaa_similarity_fit(places, eyes, 2);
    const faceaa_similarity back = faceaa_similarity_inverse(map);
    for (int index = 0; index < FACEAA_LANDMARK_COUNT; index++) {
        const faceaa_point point = faceaa_similarity_apply(back, face->landmarks[index]);
        if (!(fabsf(point.x) + fabsf(point.y) < 10 * EYE_DISTANCE)) return 0;
        portrait->landmarks[index] = point;
    }
    const faceaa_point mouth = mouth_of(portrait), nose = portrait->landmarks[FACEAA_NOSE_TIP];
    if (mouth.y < EYE_DISTANCE / 2) return 0;
    portrait->length = mouth.y / EYE_DISTANCE;
    portrait->nose_offset =
        (nose.x - MIDDLE_X - mouth.x * (nose.y - EYE_ROW) / mouth.y) / EYE_DISTANCE;
    faceaa_sample_patch(gray, map, portrait->pixels, PORTRAIT_WIDTH, PORTRAIT_HEIGHT, scratch);
    return 1;
}

static int holds(area where, int x, int y) {
    if (where.kept == ALL) return 1;
    /* From the middle of the nearer eye. */
    const float aside = fabsf(fabsf((float)x - MIDDLE_X) - EYE_DISTANCE / 2);
    const float below = (float)y - EYE_ROW;
    return aside * aside + 2.25f * below * below > 13 * 13;
}

/* Bilinear. */
static float grey_at(const faceaa_portrait *portrait, faceaa_point point) {
    const float x = clamp_float(point.x, 0, PORTRAIT_WIDTH - 1.001f);
    const float y = clamp_float(point.y, 0, PORTRAIT_HEIGHT - 1.001f);
    const int column = (int)x, row = (int)y;
    const uint8_t *upper = portrait->pixels + row * PORTRAIT_WIDTH + column;
    const uint8_t *lower = upper + PORTRAIT_WIDTH;
    const float share = x - (float)column;
    const float top = (float)upper[0] + share * (float)(upper[1] - upper[0]);
    const float bottom = (float)lower[0] + share * (float)(lower[1] - lower[0]);
    return top + (y - (float)row) * (bottom - top);
}

/* (u, v) is the pixel's place from the middle of its area. */
static void terms_at(const uint8_t *at, float u, float v, float *terms) {
    const float across = (float)(at[1] - at[-1]) / 2;
    const float down = (float)(at[PORTRAIT_WIDTH] - at[-PORTRAIT_WIDTH]) / 2;
    terms[SHIFT_X] = across, terms[STRETCH_X] = across * u, terms[SHEAR_X] = across * v;
    terms[SHIFT_Y] = down, terms[SHEAR_Y] = down * u, terms[STRETCH_Y] = down * v;
    terms[OFFSET] = 1, terms[SLOPE_X] = u, terms[SLOPE_Y] = v, terms[GAIN] = (float)(*at - 128);
    terms[BLUR_X] = (float)(at[1] + at[-1] - 2 * *at);
    terms[BLUR_Y] = (float)(at[PORTRAIT_WIDTH] + at[-PORTRAIT_WIDTH] - 2 * *at);
}

/* The sum over the area of each term times another, or times the change if `other` is TERMS. */
static void weigh_terms(const equations *system, int other, float *sums) {
    float totals[TERMS] = {0};
    for (int pixel = 0; pixel < system->pixels; pixel++) {
        const float weight = other < TERMS ? system->terms[pixel][other] : system->changes[pixel];
        for (int term = 0; term < TERMS; term++)
            totals[term] += system->terms[pixel][term] * weight;
    }
    memcpy(sums, totals, sizeof totals);
}

/* Gaussian elimination of the first `count` terms. A slight ridge keeps each pivot positive. */
static void solve(const equations *system, int count, float *weights) {
    double rows[TERMS][TERMS + 1];
    for (int row = 0; row < count; row++) {
        for (int column = 0; column < count; column++)
            rows[row][column] = system->products[row][column];
        rows[row][row] = rows[row][row] * 1.0001 + 1;
        rows[row][count] = system->sums[row];
    }
    for (int pivot = 0; pivot < count; pivot++)
        for (int row = 0; row < count; row++) {
            const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (int column = pivot; column <= count; column++)
                rows[row][column] -= factor * rows[pivot][column];
        }
    for (int row = 0; row < count; row++) weights[row] = (float)(rows[row][count] / rows[row][row]);
}

/* Moves `map` until the area of `before` lies on `after`, using the first `count` terms (Lucas and
 * Kanade's method). Returns the least share of the variance there that any step left unexplained.
 */
static float align(const faceaa_portrait *before, const faceaa_portrait *after, area where,
                   int count, affine *map, void *scratch) {
    const float middle_x = (float)(where.left + where.right) / 2;
    const float middle_y = (float)(where.top + where.bottom) / 2;
    equations *system = faceaa_carve(&scratch, sizeof *system);
    system->pixels = 0;
    for (int y = where.top; y < where.bottom; y++)
        for (int x = where.left; x < where.right; x++)
            if (holds(where, x, y))
                terms_at(before->pixels + y * PORTRAIT_WIDTH + x, (float)x - middle_x,
                         (float)y - middle_y, system->terms[system->pixels++]);
    for (int row = 0; row < count; row++) weigh_terms(system, row, system->products[row]);
    float least = 1;
    for (int step = 0; step < MOST_STEPS; step++) {
        float weights[TERMS] = {0}, left_over = 0, total = 0, squares = 0;
        for (int pixel = 0; pixel < system->pixels; pixel++) {
            const float *terms = system->terms[pixel];
            const faceaa_point seen =
                apply(*map, middle_x + terms[SLOPE_X], middle_y + terms[SLOPE_Y]);
            const float grey = grey_at(after, seen) - 128, change = grey - terms[GAIN];
            system->changes[pixel] = change;
            left_over += change * change, total += grey, squares += grey * grey;
        }
        weigh_terms(system, TERMS, system->sums);
        solve(system, count, weights);
        for (int row = 0; row < count; row++) left_over -= weights[row] * system->sums[row];
        const float pixels = (float)system->pixels;
        least = fminf(least, left_over / (squares - total * total / pixels + pixels));

        const float scale = -1 / clamp_float(1 + weights[GAIN], 0.7f, 4);
        const affine move = {{scale * (weights[SHIFT_X] - weights[STRETCH_X] * middle_x -
                                       weights[SHEAR_X] * middle_y),
                              scale * (weights[SHIFT_Y] - weights[SHEAR_Y] * middle_x -
                                       weights[STRETCH_Y] * middle_y)},
                             {1 + scale * weights[STRETCH_X], scale * weights[SHEAR_Y]},
                             {scale * weights[SHEAR_X], 1 + scale * weights[STRETCH_Y]}};
        const affine turn = {{0, 0}, map->across, map->down};
        *map = (affine){apply(*map, move.origin.x, move.origin.y),
                        apply(turn, move.across.x, move.across.y),
                        apply(turn, move.down.x, move.down.y)};
        const float stretched = fabsf(weights[STRETCH_X]) + fabsf(weights[STRETCH_Y]) +
                                fabsf(weights[SHEAR_X]) + fabsf(weights[SHEAR_Y]);
        if (fabsf(weights[SHIFT_X]) + fabsf(weights[SHIFT_Y]) + 10 * stretched < SETTLED_SHIFT)
            break;
    }
    return least;
}

/* The map that takes three landmarks of `before` to those of `after`. */
static affine through(const faceaa_portrait *before, const faceaa_portrait *after,
                      const int *corners) {
    faceaa_point from[3], to[3];
    for (int index = 0; index < 3; index++) {
        const faceaa_point a = before->landmarks[corners[index]],
                           b = after->landmarks[corners[index]];
        from[index] = index ? (faceaa_point){a.x - from[0].x, a.y - from[0].y} : a;
        to[index] = index ? (faceaa_point){b.x - to[0].x, b.y - to[0].y} : b;
    }
    const float size = from[1].x * from[2].y - from[2].x * from[1].y;
    const affine edges = {{0, 0}, to[1], to[2]};
    affine map = {to[0], apply(edges, from[2].y / size, -from[1].y / size),
                  apply(edges, -from[2].x / size, from[1].x / size)};
    map.origin = apply(map, -from[0].x, -from[0].y);
    return map;
}

float faceaa_portrait_unexplained(const faceaa_portrait *before, const faceaa_portrait *after,
                                  int quarter, void *scratch) {
    static const int CORNERS_OF[PORTRAIT_QUARTERS][3] = {
        {FACEAA_LEFT_EYE_OUTER, FACEAA_LEFT_BROW_INNER, FACEAA_NOSE_LEFT},
        {FACEAA_RIGHT_EYE_OUTER, FACEAA_RIGHT_BROW_INNER, FACEAA_NOSE_RIGHT},
        {FACEAA_MOUTH_LEFT, FACEAA_MOUTH_BOTTOM, FACEAA_NOSE_LEFT},
        {FACEAA_MOUTH_RIGHT, FACEAA_MOUTH_BOTTOM, FACEAA_NOSE_RIGHT}};
    const faceaa_point nose = before->landmarks[FACEAA_NOSE_TIP];
    const int x = clamp_int((int)nose.x, QUARTER_WIDTH + 1, PORTRAIT_WIDTH - QUARTER_WIDTH - 1);
    const int y = clamp_int((int)nose.y, QUARTER_HEIGHT + 1, PORTRAIT_HEIGHT - QUARTER_HEIGHT - 1);
    const int left = quarter % 2 ? x : x - QUARTER_WIDTH,
              top = quarter / 2 ? y : y - QUARTER_HEIGHT;
    affine map = through(before, after, CORNERS_OF[quarter]);
    return align(before, after, (area){left, top, left + QUARTER_WIDTH, top + QUARTER_HEIGHT, ALL},
                 TERMS, &map, scratch);
}

static float mean_grey(const faceaa_portrait *portrait, area where) {
    int sum = 0;
    for (int y = where.top; y < where.bottom; y++)
        for (int x = where.left; x < where.right; x++)
            sum += portrait->pixels[y * PORTRAIT_WIDTH + x];
    return (float)sum / (float)((where.bottom - where.top) * (where.right - where.left));
}

int faceaa_portrait_hides_eyes(const faceaa_portrait *portrait) {
    const float dark = DARK_LENS_SHARE * mean_grey(portrait, CHEEKS);
    for (int corner = 0; corner < EYE_CORNERS; corner++)
        if (mean_grey(portrait, CORNERS[corner]) >= dark) return 0;
    return 1;
}

static faceaa_point slip(const faceaa_portrait *before, const faceaa_portrait *after, area where,
                         affine face, void *scratch) {
    affine part = face;
    align(before, after, where, SLIP_TERMS, &part, scratch);
    return (faceaa_point){(part.origin.x - face.origin.x) / EYE_DISTANCE,
                          (part.origin.y - face.origin.y) / EYE_DISTANCE};
}

/* The furthest that three of the corners have gone in one direction. A lid or an iris that moves
 * disturbs one corner of each eye, but a slip takes them all. */
static float common(const float *slips) {
    float most = 0;
    for (int spared = 0; spared < EYE_CORNERS; spared++) {
        float low = INFINITY, high = -INFINITY;
        for (int corner = 0; corner < EYE_CORNERS; corner++)
            if (corner != spared)
                low = fminf(low, slips[corner]), high = fmaxf(high, slips[corner]);
        most = fmaxf(most, fmaxf(low, -high));
    }
    return most;
}

faceaa_slips faceaa_portrait_slips(const faceaa_portrait *before, const faceaa_portrait *after,
                                   void *scratch) {
    static const int ANCHORS[] = {FACEAA_LEFT_BROW_OUTER, FACEAA_RIGHT_BROW_OUTER,
                                  FACEAA_NOSE_BASE};
    affine face = through(before, after, ANCHORS);
    align(before, after, UPPER_FACE, TERMS, &face, scratch);
    float across[EYE_CORNERS], any = 0;
    for (int corner = 0; corner < EYE_CORNERS; corner++) {
        const faceaa_point moved = slip(before, after, CORNERS[corner], face, scratch);
        across[corner] = moved.x;
        any += (fabsf(moved.x) + fabsf(moved.y)) / EYE_CORNERS;
    }
    const faceaa_point mouth = slip(before, after, MOUTH, face, scratch);
    return (faceaa_slips){{common(across), any}, {fabsf(mouth.x), fabsf(mouth.x) + fabsf(mouth.y)}};
}
