#include "base/pack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "faceaa reads its files in place, so it needs a little-endian processor"
#endif

static const char magic[8] = "FACEAA\r\n"; /* the line ending shows a transfer in text mode */
static const uint8_t type_bytes[FACEAA_TYPE_COUNT] = {1, 1, 2, 4, 4};

typedef struct {
    char magic[8];
    uint32_t checksum; /* of every byte after it */
    char kind[FACEAA_PACK_NAME_BYTES];
    uint32_t version, size, array_count;
} pack_header;

typedef struct {
    char name[FACEAA_PACK_NAME_BYTES];
    uint32_t type, count, offset;
} pack_entry;

enum { CHECKED_FROM = offsetof(pack_header, kind) };

uint32_t faceaa_crc32(uint32_t checksum, const void *bytes, size_t size) {
    /* Eight bytes a step: every start-up checks megabytes of models. */
    uint32_t table[8][256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (int bit = 0; bit < 8; bit++) value = (value >> 1) ^ (value & 1 ? 0xedb88320u : 0);
        table[0][byte] = value;
    }
    for (int row = 1; row < 8; row++)
        for (int byte = 0; byte < 256; byte++)
            table[row][byte] = (table[row - 1][byte] >> 8) ^ table[0][table[row - 1][byte] & 255];

    const uint8_t *next = bytes;
    uint32_t state = ~checksum;
    for (; size >= 8; size -= 8, next += 8) {
        uint64_t word;
        memcpy(&word, next, 8);
        word ^= state;
        state = 0;
        for (int byte = 0; byte < 8; byte++) state ^= table[7 - byte][(word >> 8 * byte) & 255];
    }
    for (; size; size--) state = (state >> 8) ^ table[0][(state ^ *next++) & 255];
    return ~state;
}

static const pack_entry *entries_of(const faceaa_pack *pack) {
    return (const pack_entry *)(pack->bytes + sizeof(pack_header));
}

static int arrays_are_sound(const faceaa_pack *pack, size_t size) {
    uint64_t end = sizeof(pack_header) + pack->array_count * sizeof(pack_entry);
    if (end > size) return 0;
    for (uint32_t index = 0; index < pack->array_count; index++) {
        const pack_entry *entry = entries_of(pack) + index;
        if (entry->name[FACEAA_PACK_NAME_BYTES - 1] || entry->type >= FACEAA_TYPE_COUNT ||
            entry->offset < end || entry->offset % FACEAA_ALIGNMENT)
            return 0;
        end = entry->offset + (uint64_t)entry->count * type_bytes[entry->type];
        if (end > size) return 0;
        if (entry->type != FACEAA_F32) continue;
        const float *values = (const float *)(pack->bytes + entry->offset);
        for (uint32_t i = 0; i < entry->count; i++)
            if (!isfinite(values[i])) return 0;
    }
    return 1;
}

faceaa_status faceaa_pack_open(faceaa_pack *pack, const void *bytes, size_t size, const char *kind,
                               uint32_t newest_version) {
    pack_header header;
    *pack = (faceaa_pack){0};
    if (!bytes || size < sizeof magic || memcmp(bytes, magic, sizeof magic))
        return FACEAA_ERROR_KIND;
    if (size > FACEAA_PACK_MAX_BYTES) return FACEAA_ERROR_LIMIT;
    if (size < sizeof header) return FACEAA_ERROR_DAMAGED;
    memcpy(&header, bytes, sizeof header);
    if (header.size != size) return FACEAA_ERROR_DAMAGED;
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* a fuzzer would never get past it */
    if (header.checksum !=
        faceaa_crc32(0, (const uint8_t *)bytes + CHECKED_FROM, size - CHECKED_FROM))
        return FACEAA_ERROR_DAMAGED;
#endif
    if (strncmp(header.kind, kind, sizeof header.kind)) return FACEAA_ERROR_KIND;
    if (header.version > newest_version) return FACEAA_ERROR_NEWER;
    if (!header.version || header.array_count > FACEAA_PACK_MAX_ARRAYS) return FACEAA_ERROR_DAMAGED;

    void *memory = malloc(faceaa_carved_bytes(size)), *cursor = memory;
    if (!memory) return FACEAA_ERROR_MEMORY;
    *pack = (faceaa_pack){memory, memcpy(faceaa_carve(&cursor, size), bytes, size), header.checksum,
                          header.array_count, header.version};
    if (arrays_are_sound(pack, size)) return FACEAA_OK;
    faceaa_pack_close(pack);
    return FACEAA_ERROR_DAMAGED;
}

void faceaa_pack_close(faceaa_pack *pack) {
    free(pack->memory);
    *pack = (faceaa_pack){0};
}

faceaa_array faceaa_pack_array(const faceaa_pack *pack, uint32_t index) {
    const pack_entry *entry = entries_of(pack) + index;
    return (faceaa_array){entry->name, (faceaa_type)entry->type, entry->count,
                          pack->bytes + entry->offset};
}

const void *faceaa_pack_find(const faceaa_pack *pack, const char *name, faceaa_type type,
                             size_t *count) {
    for (uint32_t index = 0; index < pack->array_count; index++) {
        const faceaa_array array = faceaa_pack_array(pack, index);
        if (array.type == type && !strcmp(array.name, name)) {
            *count = array.count;
            return array.values;
        }
    }
    *count = 0;
    return NULL;
}

const void *faceaa_pack_exact(const faceaa_pack *pack, const char *name, faceaa_type type,
                              size_t count) {
    size_t found;
    const void *values = faceaa_pack_find(pack, name, type, &found);
    return found == count ? values : NULL;
}

size_t faceaa_pack_write(const char *kind, uint32_t version, const faceaa_array *arrays,
                         uint32_t array_count, void *bytes, size_t capacity) {
    const size_t table_end = sizeof(pack_header) + array_count * sizeof(pack_entry);
    size_t size = table_end;
    for (uint32_t index = 0; index < array_count; index++)
        size =
            round_up(size, FACEAA_ALIGNMENT) + arrays[index].count * type_bytes[arrays[index].type];
    if (!bytes || capacity < size) return size;

    uint8_t *out = memset(bytes, 0, size);
    size_t end = table_end;
    for (uint32_t index = 0; index < array_count; index++) {
        const faceaa_array *array = arrays + index;
        const size_t offset = round_up(end, FACEAA_ALIGNMENT);
        pack_entry entry = {"", array->type, (uint32_t)array->count, (uint32_t)offset};
        strncpy(entry.name, array->name, sizeof entry.name - 1);
        memcpy(out + sizeof(pack_header) + index * sizeof entry, &entry, sizeof entry);
        end = offset + array->count * type_bytes[array->type];
        if (array->count) memcpy(out + offset, array->values, end - offset);
    }
    pack_header header = {"", 0, "", version, (uint32_t)size, array_count};
    memcpy(header.magic, magic, sizeof magic);
    strncpy(header.kind, kind, sizeof header.kind - 1);
    memcpy(out, &header, sizeof header);
    header.checksum = faceaa_crc32(0, out + CHECKED_FROM, size - CHECKED_FROM);
    memcpy(out, &header, sizeof header);
    return size;
}
