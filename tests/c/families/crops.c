#include "harness.h"

FAMILY(crops, 12) {
    const int width = random_int(1, 8 << random_int(0, 7)), height = random_int(1, 90),
              side = random_int(1, 70);
    const faceaa_image image = random_image(width, height, 1);
    faceaa_box box = random_face(&image).box;
    box.width += random_int(0, width);
    uint8_t *crop = unset_bytes((size_t)(side * side));
    REQUIRE(!faceaa_equalized_crop(&image, box, side, unset_bytes(faceaa_crop_scratch_bytes(side)),
                                   crop));
    observe(crop, (size_t)(side * side));
    observe_describer(random_int(0, 1) ? faceaa_holistic_describer() : faceaa_meen_describer());
}
