/* The lists of faceaa/settings.h as a table, for the binding and the runner. */
#ifndef FACEAA_LOCK_SETTINGS_H
#define FACEAA_LOCK_SETTINGS_H

#include "base/base.h"

#define COUNT_SETTING(name, usual, meaning) +1
enum {
    NUMBER_SETTING_COUNT = FACEAA_NUMBER_SETTINGS(COUNT_SETTING),
    SWITCH_SETTING_COUNT = FACEAA_SWITCH_SETTINGS(COUNT_SETTING),
    SETTING_COUNT = NUMBER_SETTING_COUNT + SWITCH_SETTING_COUNT
};

typedef struct {
    const char *name;
    double usual;
    const char *meaning;
} faceaa_setting;

/* The numbers, and then the switches. */
extern const faceaa_setting faceaa_settings[SETTING_COUNT];

/* From values in the table's order. */
faceaa_session_settings faceaa_settings_from(const float *numbers, const int32_t *switches);
/* Whether every clock is above 0 and will run out, and the threshold is finite. */
int faceaa_settings_are_sound(const faceaa_session_settings *settings);
/* Without liveness a session judges identity alone. */
static inline int faceaa_settings_want_screen(const faceaa_session_settings *settings) {
    return settings->liveness && settings->screen;
}

#endif
