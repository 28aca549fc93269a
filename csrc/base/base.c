#include "base/base.h"

const char *faceaa_status_text(faceaa_status status) {
    switch (status) {
    case FACEAA_OK: return "no error";
    case FACEAA_ERROR_ARGUMENT: return "a setting or an image is out of range";
    case FACEAA_ERROR_MEMORY: return "out of memory";
    case FACEAA_ERROR_KIND: return "not the expected kind of file";
    case FACEAA_ERROR_DAMAGED: return "damaged: cut short or altered";
    case FACEAA_ERROR_NEWER: return "written by a newer release; upgrade faceaa-fast to open it";
    case FACEAA_ERROR_LIMIT: return "too large: past a stated limit";
    case FACEAA_ERROR_MISMATCH: return "its parts were not made for each other";
    case FACEAA_ERROR_CALLBACK: return "a plugged-in model failed";
    case FACEAA_ERROR_NO_FACE: return "no usable face found";
    case FACEAA_ERROR_TWO_PEOPLE: return "shows two different people";
    case FACEAA_ERROR_FILE: return "a file could not be read or written";
    }
    return "unknown error";
}

faceaa_status faceaa_check_image(const faceaa_image *image, int channels) {
    if (!image) return FACEAA_ERROR_ARGUMENT;
    const int is_view = channels == 1 && image->channels == FACEAA_LUMA_OF_BGR;
    if (!image->pixels || (image->channels != channels && !is_view) || image->width < 1 ||
        image->height < 1 || image->stride < (int64_t)image->width * (is_view ? 3 : channels))
        return FACEAA_ERROR_ARGUMENT;
    if (image->width > FACEAA_MAX_SIDE || image->height > FACEAA_MAX_SIDE ||
        image->width * image->height > FACEAA_MAX_PIXELS)
        return FACEAA_ERROR_LIMIT;
    return FACEAA_OK;
}

faceaa_status faceaa_check_gray_bytes(const faceaa_image *image) {
    return image && image->channels == 1 ? faceaa_check_image(image, 1) : FACEAA_ERROR_ARGUMENT;
}

faceaa_status faceaa_check_frame(const faceaa_frame *frame) {
    if (!frame) return FACEAA_ERROR_ARGUMENT;
    const faceaa_status status = faceaa_check_image(&frame->gray, 1);
    if (status || !frame->color.pixels) return status;
    if (frame->color.width != frame->gray.width || frame->color.height != frame->gray.height)
        return FACEAA_ERROR_ARGUMENT;
    return faceaa_check_image(&frame->color, 3);
}
