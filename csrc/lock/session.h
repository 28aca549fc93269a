/* The inside of a session, from which the binding takes a record of its observations. */
#ifndef FACEAA_LOCK_SESSION_H
#define FACEAA_LOCK_SESSION_H

#include "lock/judge.h"
#include "lock/observer.h"
#include "owner/template.h"

struct faceaa_session {
    faceaa_models models;
    faceaa_template *owners[FACEAA_MAX_OWNERS];
    faceaa_crop *look_crops; /* one for each of the gallery's slots */
    faceaa_observer observer;
    faceaa_judge judge;
};

/* faceaa_session_update, which also gives what it observed. The judge is left alone while a
 * plugged-in model runs, so that model may call faceaa_session_tick. */
faceaa_status faceaa_session_observe(faceaa_session *session, faceaa_picture_at_hand *picture,
                                     double time, faceaa_decision *decision,
                                     faceaa_observation *seen, const float **vector);

#endif
