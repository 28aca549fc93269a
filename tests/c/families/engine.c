#include "harness.h"

FAMILY(engine, 1) {
    static faceaa_descriptor *descriptor;
    if (!descriptor) {
        size_t size;
        const void *bytes = bundled("descriptor.bin", &size);
        REQUIRE(!faceaa_descriptor_load(bytes, size, &descriptor));
    }
    observe_describer(faceaa_descriptor_describer(descriptor));
}
