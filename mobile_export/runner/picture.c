#include "picture.h"

#include <stdlib.h>

#include "base/base.h"

faceaa_status faceaa_reserve(faceaa_buffer *buffer, size_t size) {
    if (size <= buffer->size) return FACEAA_OK;
    free(buffer->bytes);
    buffer->bytes = malloc(size);
    buffer->size = buffer->bytes ? size : 0;
    return buffer->bytes ? FACEAA_OK : FACEAA_ERROR_MEMORY;
}

/* `packed` and `turned` each hold one chroma plane. */
static faceaa_status upright_chroma(const faceaa_camera_frame *camera, const uint8_t *samples,
                                    uint8_t *restrict packed, uint8_t *turned,
                                    faceaa_image *upright) {
    const int width = (camera->luma.width + 1) / 2, height = (camera->luma.height + 1) / 2;
    faceaa_luma_plane plane = {samples,
                               camera->chroma_stride,
                               width,
                               height,
                               8,
                               0,
                               camera->luma.rotation,
                               camera->luma.mirrored};
    if (camera->chroma_step == 2) {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                packed[y * width + x] = samples[y * plane.stride + 2 * x];
        plane.samples = packed;
        plane.stride = width;
    }
    return faceaa_upright(&plane, turned, (size_t)width * height, upright);
}

enum { RUN = 256 }; /* pixels; the loops over a run are shaped so that compilers vectorise them */

/* What chroma adds to the luma of each BGR value, in BT.601. The luma is full-range already;
 * limited chroma spans 224 levels of the 255. */
static void chroma_offsets(const uint8_t *cb, const uint8_t *cr, int count, int limited_range,
                           int16_t offsets[3][RUN]) {
    static const int16_t factors[2][4] = {{454, 88, 183, 359}, {516, 100, 208, 409}}; /* in 1/256 */
    const int16_t *factor = factors[limited_range != 0];
    for (int x = 0; x < (count + 1) / 2; x++) {
        const int16_t blue = (int16_t)(cb[x] - 128), red = (int16_t)(cr[x] - 128);
        offsets[0][2 * x] = offsets[0][2 * x + 1] = (int16_t)((128 + factor[0] * blue) >> 8);
        offsets[1][2 * x] = offsets[1][2 * x + 1] =
            (int16_t)((128 - factor[1] * blue - factor[2] * red) >> 8);
        offsets[2][2 * x] = offsets[2][2 * x + 1] = (int16_t)((128 + factor[3] * red) >> 8);
    }
}

static void add_offsets(const uint8_t *lumas, int16_t offsets[3][RUN], int count,
                        uint8_t *restrict bgr) {
    uint8_t planes[3][RUN];
    for (int channel = 0; channel < 3; channel++)
        for (int x = 0; x < count; x++) {
            const int16_t value = (int16_t)(lumas[x] + offsets[channel][x]),
                          lifted = value > 0 ? value : 0;
            planes[channel][x] = (uint8_t)(lifted < 255 ? lifted : 255);
        }
    for (int x = 0; x < count; x++)
        for (int channel = 0; channel < 3; channel++) bgr[3 * x + channel] = planes[channel][x];
}

static void to_bgr(const faceaa_image *gray, const faceaa_image *cb, const faceaa_image *cr,
                   int limited_range, uint8_t *bgr) {
    int16_t offsets[3][RUN];
    for (int top = 0; top < gray->height; top += 2)
        for (int x = 0; x < gray->width; x += RUN) {
            const int count = min_int(RUN, gray->width - x);
            chroma_offsets(cb->pixels + top / 2 * cb->stride + x / 2,
                           cr->pixels + top / 2 * cr->stride + x / 2, count, limited_range,
                           offsets);
            for (int y = top; y < min_int(top + 2, gray->height); y++)
                add_offsets(gray->pixels + y * gray->stride + x, offsets, count,
                            bgr + 3 * ((size_t)y * gray->width + x));
        }
}

static int chroma_is_sound(const faceaa_camera_frame *camera) {
    return camera->cb && camera->cr && camera->luma.bits == 8 &&
           (camera->chroma_step == 1 || camera->chroma_step == 2) &&
           camera->chroma_stride > (camera->luma.width - 1) / 2 * camera->chroma_step;
}

static size_t chroma_samples(const faceaa_camera_frame *camera) {
    return (size_t)((camera->luma.width + 1) / 2) * ((camera->luma.height + 1) / 2);
}

faceaa_status faceaa_picture_color(const faceaa_camera_frame *camera, const faceaa_image *gray,
                                   faceaa_buffer *memory, faceaa_image *color) {
    *color = (faceaa_image){0};
    if (!camera->cb) return FACEAA_OK;
    const size_t pixels = (size_t)gray->width * gray->height, quarter = chroma_samples(camera);
    uint8_t *bgr = memory->bytes + pixels, *packed = bgr + 3 * pixels;
    faceaa_image cb, cr;
    faceaa_status status = upright_chroma(camera, camera->cb, packed, packed + quarter, &cb);
    if (!status) status = upright_chroma(camera, camera->cr, packed, packed + 2 * quarter, &cr);
    if (status) return status;
    to_bgr(gray, &cb, &cr, camera->luma.limited_range, bgr);
    *color = (faceaa_image){bgr, 3 * gray->width, gray->width, gray->height, 3};
    return FACEAA_OK;
}

faceaa_status faceaa_picture(const faceaa_camera_frame *camera, int wants_color,
                             faceaa_buffer *memory, faceaa_frame *frame) {
    *frame = (faceaa_frame){0};
    if (!camera) return FACEAA_ERROR_ARGUMENT;
    const faceaa_luma_plane *luma = &camera->luma;
    faceaa_image gray = {luma->samples, luma->stride, luma->width, luma->height, 1};
    const int has_chroma = camera->cb || camera->cr;
    faceaa_status status = faceaa_check_image(&gray, 1);
    if (!status && has_chroma && !chroma_is_sound(camera)) status = FACEAA_ERROR_ARGUMENT;
    if (status) return status;

    /* Room for colour is made at once, so that no later frame allocates. */
    const size_t pixels = (size_t)luma->width * luma->height;
    status = faceaa_reserve(memory, has_chroma ? 4 * pixels + 3 * chroma_samples(camera) : pixels);
    const int as_it_is =
        luma->bits == 8 && !luma->limited_range && !luma->rotation && !luma->mirrored;
    if (!status && !as_it_is) status = faceaa_upright(luma, memory->bytes, pixels, &gray);
    if (!status && wants_color) status = faceaa_picture_color(camera, &gray, memory, &frame->color);
    if (!status) frame->gray = gray;
    return status;
}
