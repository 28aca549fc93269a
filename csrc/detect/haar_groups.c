#include "detect/haar_groups.h"

#include <math.h>

#include "kernels/haar.h"

static const double TOLERANCE = 0.2; /* of a box's size, as in detectMultiScale */

typedef struct {
    int64_t x, y, width, height; /* sums over the members */
    int32_t parent, members;
} group;

static faceaa_box box_of(uint64_t key) {
    return (faceaa_box){key & 0xffff, key >> 16 & 0xffff, (int32_t)(key >> 48), key >> 32 & 0xffff};
}

/* Shell's sort, since qsort may allocate. */
static void sort_keys(uint64_t *keys, int count) {
    for (int gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (int i = gap; i < count; i++) {
            const uint64_t key = keys[i];
            int place = i;
            for (; place >= gap && keys[place - gap] > key; place -= gap)
                keys[place] = keys[place - gap];
            keys[place] = key;
        }
    }
}

/* The first position after `from` whose key is not below `key`. It is usually near. */
static int seek(const uint64_t *keys, int from, int count, uint64_t key) {
    int step = 1;
    while (from + step < count && keys[from + step] < key) from += step, step *= 2;
    while (step /= 2)
        if (from + step < count && keys[from + step] < key) from += step;
    return from + 1;
}

static int root_of(group *groups, int index) {
    while (groups[index].parent != index)
        index = groups[index].parent = groups[groups[index].parent].parent;
    return index;
}

/* Joins a hit with each later one whose four sides are all near its own. */
static void join_similar(const uint64_t *hits, int count, int index, group *groups) {
    const faceaa_box own = box_of(hits[index]);
    const int reach = (int)(TOLERANCE * (own.width + own.height) * 0.5);
    const int root = root_of(groups, index);
    for (int next = index + 1; next < count;) {
        const faceaa_box other = box_of(hits[next]);
        const int wider = other.width - own.width, taller = other.height - own.height;
        if (wider > 2 * reach) return;
        const int left = max_int(own.x - reach, 0), right = own.x + reach - wider;
        const int top = max_int(own.y - reach, 0), bottom = own.y + reach - taller;
        if (other.y > bottom)
            next = seek(hits, next, count, haar_key(0, 0, other.width, other.height + 1));
        else if (other.y < top)
            next = seek(hits, next, count, haar_key(left, top, other.width, other.height));
        else if (other.x > right)
            next = seek(hits, next, count, haar_key(left, other.y + 1, other.width, other.height));
        else if (other.x < left)
            next = seek(hits, next, count, haar_key(left, other.y, other.width, other.height));
        else
            groups[root_of(groups, next++)].parent = root;
    }
}

static faceaa_box mean_box(const group *of) {
    const float share = 1.0f / (float)of->members;
    return (faceaa_box){(int32_t)rintf((float)of->x * share), (int32_t)rintf((float)of->y * share),
                        (int32_t)rintf((float)of->width * share),
                        (int32_t)rintf((float)of->height * share)};
}

typedef struct {
    faceaa_box box;
    int32_t members, swallowed;
} finding;

/* A box gives way to a better supported one around it. `by_row` has room for a key for each. */
static void mark_swallowed(finding *findings, int count, uint64_t *by_row) {
    for (int i = 0; i < count; i++) by_row[i] = (uint64_t)findings[i].box.y << 32 | (uint64_t)i;
    sort_keys(by_row, count);
    for (const finding *outer = findings; outer < findings + count; outer++) {
        const faceaa_box around = outer->box;
        const int dx = (int)rint(around.width * TOLERANCE),
                  dy = (int)rint(around.height * TOLERANCE);
        const int right = around.x + around.width + dx, bottom = around.y + around.height + dy;
        for (int i = seek(by_row, -1, count, (uint64_t)max_int(around.y - dy, 0) << 32); i < count;
             i++) {
            finding *inner = findings + (uint32_t)by_row[i];
            const faceaa_box box = inner->box;
            if (box.y > bottom) break;
            inner->swallowed |= inner != outer && box.x >= around.x - dx &&
                                box.x + box.width <= right && box.y + box.height <= bottom &&
                                (inner->members < 3 || outer->members > max_int(3, inner->members));
        }
    }
}

/* Writes the groups with more than `min_neighbors` members, and returns their number. */
static int find_groups(uint64_t *hits, int count, int min_neighbors, group *groups,
                       finding *findings) {
    sort_keys(hits, count);
    for (int i = 0; i < count; i++) groups[i] = (group){.parent = i};
    for (int i = 0; min_neighbors && i < count; i++) join_similar(hits, count, i, groups);
    for (int i = 0; i < count; i++) {
        const faceaa_box box = box_of(hits[i]);
        group *own = groups + root_of(groups, i);
        own->x += box.x, own->y += box.y, own->width += box.width, own->height += box.height,
            own->members++;
    }
    int found = 0;
    for (const group *own = groups; own < groups + count; own++)
        if (own->members > min_neighbors)
            findings[found++] = (finding){mean_box(own), own->members, 0};
    return found;
}

size_t faceaa_groups_scratch_bytes(int hit_count) {
    return faceaa_carved_bytes((size_t)hit_count * sizeof(group)) +
           faceaa_carved_bytes((size_t)hit_count * sizeof(finding));
}

int faceaa_group_hits(uint64_t *hits, int hit_count, int min_neighbors, const faceaa_image *image,
                      void *scratch, faceaa_box *boxes, int32_t *neighbours, int capacity) {
    group *groups = faceaa_carve(&scratch, (size_t)hit_count * sizeof *groups);
    finding *findings = faceaa_carve(&scratch, (size_t)hit_count * sizeof *findings);
    const int found = find_groups(hits, hit_count, min_neighbors, groups, findings);
    uint64_t *order = hits;
    if (min_neighbors) mark_swallowed(findings, found, order);
    int kept = 0;
    for (int i = 0; i < found; i++) {
        faceaa_box *box = &findings[i].box;
        box->width = min_int(box->width, image->width - box->x);
        box->height = min_int(box->height, image->height - box->y);
        if (!findings[i].swallowed)
            order[kept++] = (uint64_t)(INT32_MAX - box->width * box->height) << 32 | (uint64_t)i;
    }
    sort_keys(order, kept);
    kept = min_int(kept, capacity);
    for (int i = 0; i < kept; i++) {
        boxes[i] = findings[(uint32_t)order[i]].box;
        if (neighbours) neighbours[i] = findings[(uint32_t)order[i]].members;
    }
    return kept;
}
