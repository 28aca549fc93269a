#include "base/network.h"

#include "harness.h"

FAMILY(network, 3) {
    size_t size;
    const void *bytes = bundled("landmarks.bin", &size);
    faceaa_pack pack;
    faceaa_network network;
    REQUIRE(!faceaa_pack_open(&pack, bytes, size, "landmarks", UINT32_MAX) &&
            !faceaa_network_load(&network, &pack));
    const size_t area = (size_t)(network.width * network.height);
    int16_t *input = unset_bytes(area * sizeof *input);
    float mean;
    const float deviation = faceaa_standardise(random_bytes(area), network.width, input, &mean);
    observe(&deviation, sizeof deviation);
    observe(
        faceaa_network_run(&network, input, unset_bytes(faceaa_network_scratch_bytes(&network))),
        (size_t)network.output_count * sizeof(float));
    faceaa_pack_close(&pack);
}
