#include "files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

faceaa_status faceaa_read_file(const char *path, size_t limit_bytes, void **bytes, size_t *size) {
    struct stat facts;
    *bytes = NULL;
    if (stat(path, &facts) || !S_ISREG(facts.st_mode)) return FACEAA_ERROR_FILE;
    if ((uint64_t)facts.st_size > limit_bytes) return FACEAA_ERROR_LIMIT;
    *size = (size_t)facts.st_size;
    void *content = malloc(*size + 1);
    if (!content) return FACEAA_ERROR_MEMORY;
    FILE *file = fopen(path, "rbe");
    if (file && fread(content, 1, *size, file) == *size)
        *bytes = content;
    else
        free(content);
    if (file) fclose(file);
    return *bytes ? FACEAA_OK : FACEAA_ERROR_FILE;
}

faceaa_status faceaa_read_part(void *folder, const char *name, void **bytes, size_t *size) {
    char path[PATH_MAX];
    if (!folder || snprintf(path, sizeof path, "%s/%s", (const char *)folder, name) >= PATH_MAX)
        return FACEAA_ERROR_FILE;
    return faceaa_read_file(path, FACEAA_MAX_PART_BYTES, bytes, size);
}

/* Closes the handle. */
static int write_through(int handle, const void *bytes, size_t size) {
    FILE *file = fdopen(handle, "wb");
    if (!file) {
        close(handle);
        return 0;
    }
    const int written = fwrite(bytes, 1, size, file) == size && !fflush(file) && !fsync(handle);
    return !fclose(file) && written;
}

static int put_in_place(const char *temporary, const char *path, int overwrite) {
    struct stat facts;
    /* A link cannot replace anything, but Android refuses links to apps. */
    if (!overwrite && !link(temporary, path)) return 1;
    if (!stat(path, &facts) && !(overwrite && S_ISREG(facts.st_mode))) return 0;
    return !rename(temporary, path);
}

faceaa_status faceaa_write_file(const char *path, const void *bytes, size_t size, int overwrite) {
    char resolved[PATH_MAX], temporary[PATH_MAX];
    if (realpath(path, resolved)) path = resolved;
    const char *slash = strrchr(path, '/');
    const int folder_length = slash ? (int)(slash - path) + 1 : 0;
    if (snprintf(temporary, sizeof temporary, "%.*s.faceaa-XXXXXX", folder_length, path) >=
        PATH_MAX)
        return FACEAA_ERROR_FILE;
    const int handle = mkstemp(temporary); /* for its owner alone */
    if (handle < 0) return FACEAA_ERROR_FILE;
    const int placed =
        write_through(handle, bytes, size) && put_in_place(temporary, path, overwrite);
    unlink(temporary);
    return placed ? FACEAA_OK : FACEAA_ERROR_FILE;
}
