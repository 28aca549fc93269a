/* Reading within a size limit, and writing so that a file is either the old one or the new. */
#ifndef FACEAA_FILES_H
#define FACEAA_FILES_H

#include "faceaa.h"

#define FACEAA_MAX_PART_BYTES (1u << 30)

/* A regular file's content, in memory from malloc. */
faceaa_status faceaa_read_file(const char *path, size_t limit_bytes, void **bytes, size_t *size);
/* The faceaa_part_reader of a bundle that is a folder. */
faceaa_status faceaa_read_part(void *folder, const char *name, void **bytes, size_t *size);
faceaa_status faceaa_write_file(const char *path, const void *bytes, size_t size, int overwrite);

#endif
