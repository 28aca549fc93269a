#include "harness.h"

FAMILY(upright, 60) {
    static const int depths[] = {8, 8, 8, 10, 12, 16};
    faceaa_luma_plane plane = {.bits = depths[random_int(0, 5)]};
    const int sample_bytes = plane.bits > 8 ? 2 : 1;
    plane.width = random_int(1, 150);
    plane.height = random_int(1, 90);
    plane.stride = (plane.width + random_int(0, 9)) * sample_bytes;
    plane.samples =
        random_bytes((size_t)((plane.height - 1) * plane.stride + plane.width * sample_bytes));
    plane.limited_range = random_int(0, 1);
    plane.rotation = 90 * random_int(0, 3);
    plane.mirrored = random_int(0, 1);
    const size_t size = (size_t)(plane.width * plane.height);
    faceaa_image upright;
    REQUIRE(!faceaa_upright(&plane, unset_bytes(size), size, &upright));
    observe(upright.pixels, size);
}
