#ifndef FACEAA_CLOCK_H
#define FACEAA_CLOCK_H

/* Seconds from an arbitrary origin, on a clock that never goes back and that counts sleep. */
double faceaa_live_seconds(void);

#endif
