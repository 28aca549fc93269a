#include "kernels/upright.h"

#include <string.h>

#include "base/luma.h"

faceaa_status faceaa_upright(const faceaa_luma_plane *plane, uint8_t *buffer, size_t buffer_bytes,
                             faceaa_image *upright) {
    if (!plane || !buffer || !upright || plane->bits < 8 || plane->bits > 16 ||
        plane->rotation < 0 || plane->rotation > 270 || plane->rotation % 90)
        return FACEAA_ERROR_ARGUMENT;
    const int sample_bytes = plane->bits > 8 ? 2 : 1;
    const faceaa_image extent = {plane->samples, plane->stride, plane->width, plane->height,
                                 sample_bytes};
    const faceaa_status status = faceaa_check_image(&extent, sample_bytes);
    if (status) return status;
    if (buffer_bytes < (size_t)plane->width * (size_t)plane->height) return FACEAA_ERROR_ARGUMENT;

    const int sideways = plane->rotation % 180 != 0;
    const int width = sideways ? plane->height : plane->width,
              height = sideways ? plane->width : plane->height;
    *upright = (faceaa_image){buffer, width, width, height, 1};

    /* Each of the eight orientations is a copy or a transposition, then up to two flips. */
    const int flip_across =
        (plane->rotation == 90 || plane->rotation == 180) != (plane->mirrored != 0);
    const int flip_down = plane->rotation >= 180;
    uint8_t *first_row = flip_down ? buffer + (ptrdiff_t)(height - 1) * width : buffer;
    const ptrdiff_t stride = flip_down ? -width : width;
    if (!sideways) {
        faceaa_upright_kernels()->copy(plane, flip_across, first_row, stride);
        return FACEAA_OK;
    }
    faceaa_luma_plane source = *plane;
    if (flip_across) {
        source.samples = (const uint8_t *)plane->samples + (plane->height - 1) * plane->stride;
        source.stride = -plane->stride;
    }
    faceaa_upright_kernels()->transpose(&source, first_row, stride);
    return FACEAA_OK;
}

faceaa_status faceaa_luma(const faceaa_image *color, uint8_t *buffer, size_t buffer_bytes,
                          faceaa_image *gray) {
    const faceaa_status status = faceaa_check_image(color, 3);
    if (status) return status;
    const ptrdiff_t width = color->width, pixels = width * color->height;
    if (!buffer || !gray || buffer_bytes < (size_t)pixels) return FACEAA_ERROR_ARGUMENT;
    const ptrdiff_t run = color->stride == 3 * width ? pixels : width;
    for (ptrdiff_t row = 0; row * run < pixels; row++)
        faceaa_upright_kernels()->luma(color->pixels + row * color->stride, run,
                                       buffer + row * run);
    *gray = (faceaa_image){buffer, width, color->width, color->height, 1};
    return FACEAA_OK;
}

void faceaa_luma_copy(const faceaa_image *gray, int x, int y, int count, uint8_t *out) {
    const uint8_t *row = gray->pixels + y * gray->stride;
    if (faceaa_is_luma_view(gray))
        faceaa_upright_kernels()->luma(row + 3 * x, count, out);
    else
        memcpy(out, row + x, (size_t)count);
}
