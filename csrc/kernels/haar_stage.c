/* One stage of a cascade, on one or two vectors of windows. */

#define HAAR_MAX_VECTORS 2 /* at once; they share the loads of the corners' offsets */

/* Corner `offset` of the windows is the vector at base + offset * spread bytes. */
typedef struct {
    const uint16_t *base;
    vf32 norms[HALVES]; /* 65536 * area * deviation */
    vi32 sums[HALVES];
} haar_windows;

/* The feature's value, or for HAAR_PIECES the sum of one piece. */
VECTOR_INLINE vu16 haar_feature(const uint16_t *base, const int32_t *offsets, int spread,
                                haar_shape shape, const int16_t weight[2]) {
#define AT(corner)                                                                                 \
    vu16_load(                                                                                     \
        (const uint16_t *)((const uint8_t *)base + (size_t)(uint32_t)offsets[corner] * spread))
#if FACEAA_PLAIN
    const uint32_t factor = (uint32_t)weight[0];
#else
    const vu16 factor = (vu16)vi32_splat_pair(weight);
#endif
    if (shape == HAAR_CHECKER) {
        const vu16 middle = (vu16)(AT(8) * 2 - ((AT(4) + AT(5)) + (AT(6) + AT(7))));
        return (vu16)(((AT(0) + AT(1)) + (AT(2) + AT(3)) + middle * 2) * factor);
    }
    const vu16 outer = (vu16)((AT(0) - AT(2)) + (AT(1) - AT(3)));
    if (shape == HAAR_EDGE) return (vu16)(outer + (AT(4) - AT(5)) * 2);
    if (shape == HAAR_LINE) return (vu16)(outer + ((AT(4) - AT(6)) + (AT(5) - AT(7))) * factor);
    return outer;
#undef AT
}

/* 65536 times the signed values, which widens them in one step. */
VECTOR_INLINE vf32 haar_widen(vu16 values, int half) {
    return vf32_from_i32(vi32_from_half(values, vu16_splat(0), half));
}

VECTOR_INLINE void haar_vote_stumps(const haar_stump **stumps, const int32_t **offsets, int count,
                                    haar_shape shape, haar_windows *windows, int vectors,
                                    int spread) {
    for (const haar_stump *end = *stumps + count; *stumps < end; ++*stumps) {
        const haar_stump *stump = *stumps;
        for (haar_windows *own = windows; own < windows + vectors; own++) {
            const vu16 values = haar_feature(own->base, *offsets, spread, shape, stump->weight);
            for (int half = 0; half < HALVES; half++)
                own->sums[half] = vi32_add_where_less(own->sums[half], vi32_splat(stump->gain),
                                                      haar_widen(values, half),
                                                      own->norms[half] * stump->threshold);
        }
        *offsets += haar_corner_count(shape);
    }
}

/* 65536 times the feature of any node. Returns the number of corners that it has. */
VECTOR_INLINE int haar_node_values(const faceaa_cascade *cascade, const haar_node *node,
                                   const int32_t *offsets, const haar_windows *windows, int vectors,
                                   int spread, vf32 values[][HALVES]) {
    if (node->shape != HAAR_PIECES) {
        for (int i = 0; i < vectors; i++) {
            const uint16_t *base = windows[i].base;
            const vu16 narrow =
                node->shape == HAAR_EDGE
                    ? haar_feature(base, offsets, spread, HAAR_EDGE, node->weight)
                : node->shape == HAAR_LINE
                    ? haar_feature(base, offsets, spread, HAAR_LINE, node->weight)
                    : haar_feature(base, offsets, spread, HAAR_CHECKER, node->weight);
            for (int half = 0; half < HALVES; half++) values[i][half] = haar_widen(narrow, half);
        }
        return haar_corner_count(node->shape);
    }
    for (int i = 0; i < vectors; i++)
        for (int half = 0; half < HALVES; half++) values[i][half] = vf32_splat(0);
    for (int piece = 0; piece < node->piece_count; piece++) {
        const float weight = cascade->piece_weights[node->first_piece + piece] * 65536;
        for (int i = 0; i < vectors; i++) {
            const vu16 sum = haar_feature(windows[i].base, offsets + 4 * piece, spread, HAAR_PIECES,
                                          node->weight);
            for (int half = 0; half < HALVES; half++)
                values[i][half] += vf32_from_i32(vi32_from_half(vu16_splat(0), sum, half)) * weight;
        }
    }
    return 4 * node->piece_count;
}

/* Every lane visits every node, and counts the votes of those that it would have reached. */
VECTOR_INLINE void haar_vote_nodes(const faceaa_cascade *cascade, const haar_stage *stage,
                                   const int32_t *offsets, haar_windows *windows, int vectors,
                                   int spread) {
    vi32 reached[FACEAA_CASCADE_MAX_TREE_NODES][HAAR_MAX_VECTORS][HALVES];
    const haar_node *first = cascade->nodes + stage->first_node;
    for (const haar_node *node = first; node < first + stage->node_count; node++) {
        const haar_node own = *node; /* a copy, which the stores cannot alias */
        vf32 values[HAAR_MAX_VECTORS][HALVES];
        offsets += haar_node_values(cascade, node, offsets, windows, vectors, spread, values);
        for (int i = 0; i < vectors; i++)
            for (int half = 0; half < HALVES; half++) {
                const vi32 here = own.position ? reached[own.position][i][half] : vi32_splat(-1);
                const vi32 below =
                    VECTOR_MASK(vi32, values[i][half] < windows[i].norms[half] * own.threshold);
                windows[i].sums[half] +=
                    here & (own.votes[1] + (below & (own.votes[0] - own.votes[1])));
                if (own.children[0]) reached[own.children[0]][i][half] = here & below;
                if (own.children[1]) reached[own.children[1]][i][half] = here & ~below;
            }
    }
}

/* Leaves a negative sum in the windows that fail. */
VECTOR_INLINE void haar_run_stage(const faceaa_cascade *cascade, const haar_stage *stage,
                                  const int32_t *offsets, haar_windows *windows, int vectors,
                                  int spread) {
    const haar_stump *stumps = cascade->stumps + stage->first_stump;
    const int32_t *counts = stage->stump_counts;
    for (int i = 0; i < vectors; i++)
        for (int half = 0; half < HALVES; half++) windows[i].sums[half] = vi32_splat(stage->start);
    haar_vote_stumps(&stumps, &offsets, counts[HAAR_EDGE], HAAR_EDGE, windows, vectors, spread);
    haar_vote_stumps(&stumps, &offsets, counts[HAAR_LINE], HAAR_LINE, windows, vectors, spread);
    haar_vote_stumps(&stumps, &offsets, counts[HAAR_CHECKER], HAAR_CHECKER, windows, vectors,
                     spread);
    haar_vote_nodes(cascade, stage, offsets, windows, vectors, spread);
}

VECTOR_INLINE haar_windows haar_windows_at(const uint16_t *base, const float *norms) {
    haar_windows windows = {.base = base};
    for (int half = 0; half < HALVES; half++) windows.norms[half] = vf32_load_half(norms, half);
    return windows;
}
