#include "harness.h"

static void observe_crop(void) {
    const int width = random_int(FACEAA_LBP_MIN_FACE, 200),
              height = random_int(FACEAA_LBP_MIN_FACE, 120);
    const faceaa_image image = random_image(width, height, 1);
    faceaa_box box = {.width = random_int(FACEAA_LBP_MIN_FACE, width)};
    box.height = random_int(FACEAA_LBP_MIN_FACE, height);
    box.x = width - box.width, box.y = height - box.height;
    uint8_t *crop = unset_bytes(FACEAA_LBP_CROP_SIDE * FACEAA_LBP_CROP_SIDE);
    faceaa_lbp_crop(&image, box, crop);
    observe(crop, FACEAA_LBP_CROP_SIDE * FACEAA_LBP_CROP_SIDE);
}

FAMILY(lbp, 12) {
    faceaa_lbp_settings settings = {.radius_count = random_int(1, 2)};
    for (int plane = 0; plane < FACEAA_LBP_PLANES; plane++) {
        settings.points[plane] = random_int(0, 7) ? 4 << random_int(0, 1) : 16;
        settings.circular[plane] = settings.points[plane] == 16 || random_int(0, 1);
        settings.mapping[plane] = random_int(0, FACEAA_LBP_MAPPINGS - 1);
    }
    settings.radius_x = random_int(1, 3), settings.radius_y = random_int(1, 3);
    for (int i = 0; i < settings.radius_count; i++) settings.radii_t[i] = 2 * i + random_int(1, 2);
    const int width = random_int(9, 70), height = random_int(9, 30), rows = random_int(1, 3);
    faceaa_lbp *lbp;
    REQUIRE(!faceaa_lbp_create(&settings, width, height, &lbp));
    const size_t frames = (size_t)(rows + 2 * faceaa_lbp_reach(lbp));
    const size_t size = (size_t)(rows * faceaa_lbp_dimension(lbp)) * sizeof(float);
    float *features = unset_bytes(size);
    faceaa_lbp_describe(lbp, random_bytes(frames * (size_t)(width * height)), frames,
                        unset_bytes(faceaa_lbp_scratch_bytes(lbp)), features, NULL);
    observe(features, size);
    faceaa_lbp_free(lbp);
    observe_crop();
}
