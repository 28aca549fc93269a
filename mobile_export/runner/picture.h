/* From a camera's frame to the core's, in memory that is kept from one frame to the next. */
#ifndef FACEAA_PICTURE_H
#define FACEAA_PICTURE_H

#include "faceaa_runner.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
} faceaa_buffer;

/* Grows it to `size` if it is smaller, losing the content. */
faceaa_status faceaa_reserve(faceaa_buffer *buffer, size_t size);

/* `frame` lasts until `memory` or the camera's planes change. It has colour only if that is wanted
 * and the camera gave chroma. After a failure it has no pixels. */
faceaa_status faceaa_picture(const faceaa_camera_frame *camera, int wants_color,
                             faceaa_buffer *memory, faceaa_frame *frame);
/* The colour, afterwards, of the picture that faceaa_picture has just made without it. */
faceaa_status faceaa_picture_color(const faceaa_camera_frame *camera, const faceaa_image *gray,
                                   faceaa_buffer *memory, faceaa_image *color);

#endif
