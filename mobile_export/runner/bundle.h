/* A bundle's parts, loaded and checked against its manifest. docs/bundles.md gives the format. */
#ifndef FACEAA_BUNDLE_H
#define FACEAA_BUNDLE_H

#include "graph.h"
#include "base/pack.h"

typedef enum {
    FEATURES_BUILTIN,
    FEATURES_HOLISTIC,
    FEATURES_MEEN,
    FEATURES_EMBEDDER,
    FEATURES_UNKNOWN /* of a recogniser that does not record its own */
} faceaa_features;

typedef struct {
    faceaa_graph *graph; /* NULL where the bundle has no recogniser */
    faceaa_features features;
    int32_t dimension, person_count;
    const char **names;
    float min_window, threshold;
} faceaa_recogniser_model;

/* Callbacks point into it, so it must not move. */
typedef struct {
    faceaa_pack manifest, golden;
    faceaa_session_settings settings;
    faceaa_features features;
    faceaa_models models;
    faceaa_models
        enrolment_models; /* the same, unless those are too weak to tell two people apart */

    faceaa_cascade *cascade;
    faceaa_landmarker *landmarker;
    faceaa_life_model *life;
    faceaa_descriptor *descriptor;
    faceaa_embedder *embedder;
    faceaa_graph *embedder_graph, *spoof_graph;
    faceaa_screen *screen; /* NULL where the bundle has no screen check */
    faceaa_spoof *spoof;
    faceaa_recogniser_model recogniser;
    faceaa_template *owner;

    faceaa_spoof_observer spoof_observer;
    void *observer_context;
} faceaa_bundle;

/* `bundle` starts as zeros. Close it whether or not this fails. */
faceaa_status faceaa_bundle_load(faceaa_bundle *bundle, faceaa_part_reader read, void *context,
                                 const void *onnx_runtime, faceaa_problem *problem);
void faceaa_bundle_close(faceaa_bundle *bundle);

/* `features` is those of the session, or those of the recogniser if they are known. */
faceaa_describer faceaa_bundle_describer(const faceaa_bundle *bundle, faceaa_features features);

faceaa_status faceaa_bundle_self_test(const faceaa_bundle *bundle, faceaa_problem *problem);

#endif
