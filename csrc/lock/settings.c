#include "lock/settings.h"

#include <math.h>

#define ROW(name, usual, meaning) {#name, usual, meaning},
#define USUAL(name, usual, meaning) .name = usual,
#define TAKE_NUMBER(name, usual, meaning) settings.name = *numbers++;
#define TAKE_SWITCH(name, usual, meaning) settings.name = *switches++ != 0;

const faceaa_setting faceaa_settings[] = {FACEAA_NUMBER_SETTINGS(ROW) FACEAA_SWITCH_SETTINGS(ROW)};

faceaa_session_settings faceaa_session_defaults(void) {
    return (faceaa_session_settings){FACEAA_NUMBER_SETTINGS(USUAL) FACEAA_SWITCH_SETTINGS(USUAL)};
}

faceaa_session_settings faceaa_settings_from(const float *numbers, const int32_t *switches) {
    faceaa_session_settings settings;
    FACEAA_NUMBER_SETTINGS(TAKE_NUMBER)
    FACEAA_SWITCH_SETTINGS(TAKE_SWITCH)
    return settings;
}

static int is_positive(float value) { return isfinite(value) && value > 0; }

int faceaa_settings_are_sound(const faceaa_session_settings *settings) {
    return is_positive(settings->absent_seconds) && is_positive(settings->first_life_seconds) &&
           is_positive(settings->life_seconds) && isfinite(settings->threshold);
}
