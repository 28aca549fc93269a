/* How far a view of a face can be believed. */
#ifndef FACEAA_QUALITY_H
#define FACEAA_QUALITY_H

#include "base/base.h"
#include "lock/policy.h"

/* 0 at `poor`, 1 at `good`, and linear between. */
static inline float faceaa_ramp(float value, float poor, float good) {
    return clamp_float((value - poor) / (good - poor), 0, 1);
}

/* From 0 to 1. It falls for a face that is turned far, mostly out of frame, or barely a face. */
static inline float faceaa_quality(const faceaa_sighting *sighting) {
    return faceaa_ramp(sighting->turn, TURN_RAMP) * faceaa_ramp(sighting->visible, VISIBLE_RAMP) *
           faceaa_ramp(sighting->face.confidence, CONFIDENCE_RAMP);
}

/* Whether it is under the smallest window, which is a share of the shorter side or pixels. */
static inline int faceaa_is_distant(const faceaa_sighting *sighting, float min_window) {
    return (min_window > 1 ? (float)sighting->face.box.width : sighting->size) < min_window;
}

#endif
