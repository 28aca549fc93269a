#ifndef FACEAA_PROBLEM_H
#define FACEAA_PROBLEM_H

#include <stdio.h>

#include "faceaa_runner.h"

/* Passes `status` on, and records the first failure. Without a `cause`, the status gives its own.
 */
static inline faceaa_status blame(faceaa_problem *problem, const char *part, faceaa_status status,
                                  const char *cause) {
    if (status && problem && !problem->text[0])
        snprintf(problem->text, sizeof problem->text, "%.40s: %.210s", part,
                 cause ? cause : faceaa_status_text(status));
    return status;
}

#endif
