/* Every number of the lock rule, and where it came from. The three clocks are the user's to set,
 * and are in faceaa/settings.h. Evidence is a natural-log likelihood ratio, owner against stranger.
 * Each describer is calibrated so that owners lie above about +3 and strangers below about -3. */
#ifndef FACEAA_POLICY_H
#define FACEAA_POLICY_H

/* ---- The feed ---- */

/* A frame that equals one of this long ago or less is not fresh. A dead camera's buffers hold far
 * less. */
#define REMEMBERED_SECONDS 60
/* No camera is faster than this, so a smaller step between two timestamps is not believed. */
#define SHORTEST_FRAME_SECONDS 0.001
/* What a new frame is taken to have lasted if its timestamp has hardly moved: a webcam's rate. */
#define USUAL_FRAME_SECONDS (1 / 30.0)
/* After this long a frame says nothing of the present. It allows for a camera at 1 fps. */
#define STALE_SECONDS 1.5

/* ---- The quality of a view ---- */

/* Each measure scales the quality from 0 at its first value to 1 at its second. Nine in ten LFW
 * training photos are past the second value of all of the first three. */
#define TURN_RAMP 0.23f, 0.12f
#define VISIBLE_RAMP 0.45f, 0.65f
#define CONFIDENCE_RAMP 0.6f, 0.92f
/* Those three leave at least this much. A face that is turned far then cannot accuse, but vouches
 * if the network knows it very well. Otherwise a look at a second screen would run out the clock.
 */
#define LEAST_POSE_QUALITY 0.25f
/* A face of which the describer saw half then has a quality of a third, and cannot accuse. */
#define CLARITY_RAMP 0.3f, 0.9f
/* A face under the smallest window counts only if it has this share of its enrolled size. A smaller
 * one is a poster, or somebody far behind the user. */
#define NEAR_ENROLLED_SIZE 0.7f
/* A face that correlates less than this with itself in the frame before may be somebody else's.
 * Cuts between GRID's talkers fall below it, so it was chosen after seeing them. */
#define SWAPPED_LIKENESS 0.75f

/* ---- The gallery ---- */

/* Evidence within this of the threshold is doubtful, and counts neither way. */
#define DOUBTFUL_EVIDENCE 1.0f
/* Evidence counts for no more than this, which is where owners and strangers begin. So no single
 * frame decides, and a view with a third of the quality cannot accuse. */
#define AMPLE_EVIDENCE 3.0f
/* A learned look is from the same hour and light as the face that it is compared with, which makes
 * everybody more alike. It has to match better than a template does, by this much. */
#define LOOK_HANDICAP 5.0f
/* A new look is kept only if the owner is still there, and as well known, this long after it was
 * seen. A fade into another face that takes half a minute loses several units of evidence by then.
 */
#define PROBATION_SECONDS 10.0
/* The most looks that are learned, and the most views that are kept of a guest. */
#define KEPT_VIEWS 6
/* How long after an unlock a face may become the guest. A webcam takes up to 2 s of it to open. */
#define VOUCHING_SECONDS 5.0

/* ---- The rule ---- */

/* Suspicion is evidence times seconds. This much is 1.7 s of a plain stranger, which leaves room
 * under the aim of 3 s for a slow describer. */
#define LOCKING_SUSPICION 5.2f

/* ---- The screen check ---- */

/* A score, in log odds, is evidence of an attack under this, and full evidence 1 away from it. The
 * makers' threshold is 0; a check that only locks gives the owner the benefit of the doubt. */
#define SCREEN_EVEN_SCORE -1.0f
/* A view counts by its quality, and fully from a half: a print is seldom a clear view. It was
 * chosen after seeing the makers' two attacks, one of which has a quality of 0.6. */
#define SCREEN_QUALITY_RAMP 0.0f, 0.5f
/* The seconds of full evidence that lock. With the credit, that is a second under the aim of 5. */
#define SCREEN_LOCKING_SECONDS 3.0f
/* What a live track can put by: two calm checks, so that one bad frame does not even show. */
#define SCREEN_CREDIT_SECONDS 1.0f
/* A session that has seen this much colour has to keep some. It is twice what the check needs, so
 * that a dim room which hovers about that limit does not lock its owner again and again. */
#define PLAIN_COLOR_LEVELS (2 * FACEAA_SCREEN_LEAST_COLOR_LEVELS)

/* ---- The schedule ---- */

/* Between checks of a plain owner, so that a swap which the tracker misses is seen within a second.
 * No check stands for more time than this, so a gap earns neither trust nor blame. */
#define CALM_CHECK_SECONDS 0.5
/* Between the frames that are asked for of a plain owner: the tracker keeps up at 5 fps. */
#define CALM_FRAME_SECONDS 0.18
/* Between frames otherwise: a blink can be over in 0.1 s. */
#define ALERT_FRAME_SECONDS 0.06
/* After a sign of life, no other is looked for during this share of the life clock. */
#define LIFE_REST_SHARE 0.1
/* Lets frames that come at exactly a wanted interval meet it, though their times are rounded. */
#define TIMING_SLACK_SECONDS 0.004

#endif
