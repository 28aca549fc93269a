/* A session's settings, declared once. The struct, its defaults, Python's keywords, the command
 * line's flags and a phone bundle's values all come from these two lists. A bundle stores them in
 * this order, so a new one needs a new version of the bundle. */
#ifndef FACEAA_SETTINGS_H
#define FACEAA_SETTINGS_H

#include "tracker.h"

/* Each entry is X(name, default, meaning). */
#define FACEAA_NUMBER_SETTINGS(X)                                                                  \
    X(absent_seconds, 10, "lock after this long with no evidence for the owner")                   \
    X(first_life_seconds, 20, "lock if the first sign of life takes this long")                    \
    X(life_seconds, 30, "lock after this long with no further sign of life")                       \
    X(threshold, 0, "taken off every log-likelihood ratio, so higher is stricter")                 \
    X(min_window, FACEAA_DEFAULT_MIN_WINDOW,                                                       \
      "the smallest face: a share of the shorter side, or pixels")

#define FACEAA_SWITCH_SETTINGS(X)                                                                  \
    X(liveness, 1, "ask for signs of life, without which a photo will pass")                       \
    X(learn, 1, "adapt to the owner's new looks, which needs liveness")                            \
    X(screen, 1, "look for prints and screens with minifasnet, if it is installed")

#define FACEAA_NUMBER_FIELD(name, usual, meaning) float name;
#define FACEAA_SWITCH_FIELD(name, usual, meaning) int32_t name;

typedef struct {
    FACEAA_NUMBER_SETTINGS(FACEAA_NUMBER_FIELD)
    FACEAA_SWITCH_SETTINGS(FACEAA_SWITCH_FIELD)
} faceaa_session_settings;

faceaa_session_settings faceaa_session_defaults(void);

#endif
