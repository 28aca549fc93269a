/* Uncompressed video, as `ffmpeg -i VIDEO -pix_fmt yuv420p -f yuv4mpegpipe -` writes it. */
#ifndef FACEAA_Y4M_H
#define FACEAA_Y4M_H

#include <stdio.h>

#include "faceaa_runner.h"

typedef struct {
    FILE *file;
    uint8_t *pixels;
    size_t frame_bytes, frame_count;
    double frame_seconds;
    faceaa_camera_frame frame;
    double time; /* from the frame rate, unless the frame's own line says XTIME=seconds */
    faceaa_status status;
} y4m_reader;

/* The path "-" is standard input. Takes 8-bit 4:2:0 and grey. Close it whether or not this fails.
 */
faceaa_status y4m_open(y4m_reader *video, const char *path);
/* 0 at the end, or after a failure, which `status` then tells. */
int y4m_next(y4m_reader *video);
void y4m_close(y4m_reader *video);

#endif
