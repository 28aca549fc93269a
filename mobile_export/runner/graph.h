/* An ONNX graph from one float tensor to another, run by ONNX Runtime on the caller's thread. */
#ifndef FACEAA_GRAPH_H
#define FACEAA_GRAPH_H

#include "faceaa_runner.h"

typedef struct faceaa_graph faceaa_graph;

/* The bytes are not needed afterwards. `name` is for the problem's text. */
faceaa_status faceaa_graph_open(const void *onnx_runtime, const char *name, const void *bytes,
                                size_t size, faceaa_graph **graph, faceaa_problem *problem);
void faceaa_graph_close(faceaa_graph *graph);

/* FACEAA_ERROR_CALLBACK unless the first output is `output_count` finite floats. */
faceaa_status faceaa_graph_run(const faceaa_graph *graph, const float *input, const int64_t *shape,
                               size_t rank, float *output, size_t output_count);

static inline faceaa_status faceaa_graph_score(const faceaa_graph *graph, const float *features,
                                               size_t dimension, float *scores,
                                               size_t score_count) {
    const int64_t one_row[] = {1, (int64_t)dimension};
    return faceaa_graph_run(graph, features, one_row, 2, scores, score_count);
}

#endif
