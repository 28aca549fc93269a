/* Each kind of stage, with its English for the person who holds the phone. */
#ifndef FACEAA_STAGES_H
#define FACEAA_STAGES_H

#include "faceaa_guard.h"

faceaa_stage faceaa_stage_of(faceaa_mode mode, const char *text);
/* Locked. `subject` is what failed, or NULL. Without a `cause`, the status gives its own. */
faceaa_stage faceaa_failed_stage(faceaa_status status, const char *subject, const char *cause);
faceaa_stage faceaa_unenrolled_stage(faceaa_status status);
faceaa_stage faceaa_enrolling_stage(faceaa_pose pose);
/* Watching or locked. `owners` are in the session's order. */
faceaa_stage faceaa_decided_stage(const faceaa_decision *decision, faceaa_warning warning,
                                  const faceaa_owners *owners, unsigned advice);

#endif
