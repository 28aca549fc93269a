#include "base/patch.h"

#include "base/luma.h"
#include "harness.h"

FAMILY(patch, 40) {
    const int stored = random_int(0, 2) ? 3 : 1, channels = random_int(0, 1) ? stored : 1;
    const int image_width = random_int(1, 260);
    faceaa_image image = random_image(image_width, random_int(1, 140), stored);
    if (channels == 1) image = faceaa_luma_view(image);
    const int width = random_int(1, 70), height = random_int(1, 40);
    const float reach = (float)(1 << random_int(0, 5));
    const float a = random_float(-reach, reach), b = random_float(-reach, reach);
    const float x = random_float(-40, 300), y = random_float(-40, 180);
    const size_t size = (size_t)(width * height * channels);
    uint8_t *patch = unset_bytes(size);
    faceaa_sample_patch(&image, (faceaa_similarity){a, b, x, y}, patch, width, height,
                        unset_bytes(faceaa_patch_scratch_bytes(width, height, channels)));
    observe(patch, size);
}
