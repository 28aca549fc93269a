#ifndef __APPLE__ /* where this would hide the clocks, rather than show them */
#define _POSIX_C_SOURCE 200809L
#endif

#include "base/clock.h"

#ifdef _WIN32

unsigned long long __stdcall GetTickCount64(void);

double faceaa_live_seconds(void) { return (double)GetTickCount64() / 1e3; }

#else

#include <time.h>

double faceaa_live_seconds(void) {
    struct timespec now = {0};
#ifdef CLOCK_BOOTTIME /* Linux's monotonic clock stops during sleep; Apple's does not */
    clock_gettime(CLOCK_BOOTTIME, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
