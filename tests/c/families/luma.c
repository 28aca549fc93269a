#include "harness.h"

FAMILY(luma, 40) {
    faceaa_image color = {.width = random_int(1, 150), .channels = 3}, gray;
    color.height = random_int(1, 9);
    color.stride = 3 * color.width + random_int(0, 2);
    color.pixels = random_bytes((size_t)((color.height - 1) * color.stride + 3 * color.width));
    const size_t size = (size_t)(color.width * color.height);
    REQUIRE(!faceaa_luma(&color, unset_bytes(size), size, &gray));
    observe(gray.pixels, size);
}
