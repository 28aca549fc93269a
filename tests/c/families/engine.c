#include <string.h>

#include "base/engine.h"
#include "describe/verifier.h"
#include "harness.h"

FAMILY(engine, 1) {
    static faceaa_descriptor *descriptor;
    if (!descriptor) {
        size_t size;
        const void *bytes = bundled("descriptor.bin", &size);
        REQUIRE(!faceaa_descriptor_load(bytes, size, &descriptor));
    }
    const faceaa_describer describer = faceaa_descriptor_describer(descriptor);
    observe_describer(describer);

    faceaa_verifier verifier = {.describer = describer};
    float vector[FACEAA_MAX_DIMENSION];
    for (int i = 0; i < describer.dimension; i++) vector[i] = random_float(-0.1f, 0.1f);
    const float crowding = faceaa_verifier_crowding(&verifier, vector);
    observe(&crowding, sizeof crowding);
}
