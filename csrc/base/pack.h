/* The one container for templates and models: named flat arrays under a checksum.
 * docs/formats.md describes the bytes. */
#ifndef FACEAA_PACK_H
#define FACEAA_PACK_H

#include "base/base.h"

#define FACEAA_PACK_MAX_BYTES (64u << 20)
#define FACEAA_PACK_MAX_ARRAYS 256
#define FACEAA_PACK_NAME_BYTES 20 /* of a kind or an array's name, with the closing zero */

typedef enum {
    FACEAA_U8,
    FACEAA_I8,
    FACEAA_I16,
    FACEAA_I32,
    FACEAA_F32,
    FACEAA_TYPE_COUNT
} faceaa_type;

typedef struct {
    const char *name;
    faceaa_type type;
    size_t count;
    const void *values;
} faceaa_array;

/* Owns a copy of the bytes. In it every array is aligned, and every float is finite. */
typedef struct {
    void *memory;
    const uint8_t *bytes;
    uint32_t checksum, array_count, version;
} faceaa_pack;

/* After a failure there is nothing to close, though closing does no harm. */
faceaa_status faceaa_pack_open(faceaa_pack *pack, const void *bytes, size_t size, const char *kind,
                               uint32_t newest_version);
void faceaa_pack_close(faceaa_pack *pack);

faceaa_array faceaa_pack_array(const faceaa_pack *pack, uint32_t index);
/* NULL, and a count of 0, unless there is an array of this name and type. */
const void *faceaa_pack_find(const faceaa_pack *pack, const char *name, faceaa_type type,
                             size_t *count);
/* NULL unless it also has exactly `count` values. */
const void *faceaa_pack_exact(const faceaa_pack *pack, const char *name, faceaa_type type,
                              size_t count);

/* Returns the size of the pack, and writes it if `capacity` is enough. */
size_t faceaa_pack_write(const char *kind, uint32_t version, const faceaa_array *arrays,
                         uint32_t array_count, void *bytes, size_t capacity);

/* As zlib's. Start with a checksum of 0. */
uint32_t faceaa_crc32(uint32_t checksum, const void *bytes, size_t size);

#endif
