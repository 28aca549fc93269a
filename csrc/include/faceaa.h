/* The faceaa C core. This is the one header to include; each part below documents its calls.
 *
 * Models are immutable and may be shared between threads. Trackers, enrolments and sessions hold
 * state, and each belongs to one thread at a time. Times are in seconds. */
#ifndef FACEAA_H
#define FACEAA_H

#ifdef __cplusplus
extern "C" {
#endif

#include "faceaa/base.h"

#include "faceaa/crops.h"
#include "faceaa/descriptor.h"
#include "faceaa/embedder.h"
#include "faceaa/guide.h"
#include "faceaa/haar.h"
#include "faceaa/lbp.h"
#include "faceaa/life.h"
#include "faceaa/screen.h"
#include "faceaa/session.h"
#include "faceaa/template.h"
#include "faceaa/tracker.h"
#include "faceaa/upright.h"
#include "faceaa/warning.h"

#ifdef __cplusplus
}
#endif
#endif
