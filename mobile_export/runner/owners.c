#include "owners.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

#define SUFFIX ".faceaa"
#define DELETION_MARK ".forgotten" /* an empty file, whose name no owner can have */

int faceaa_name_is_sound(const char *name) {
    if (!name || !*name || *name == '.' || strlen(name) >= sizeof(faceaa_name)) return 0;
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || *name == '/') return 0;
    return 1;
}

static int is_template(const char *file, faceaa_name *name) {
    const char *dot = strrchr(file, '.');
    if (!dot || strcmp(dot, SUFFIX) || (size_t)(dot - file) >= sizeof name->text) return 0;
    *name = (faceaa_name){0};
    memcpy(name->text, file, (size_t)(dot - file));
    return faceaa_name_is_sound(name->text);
}

static int compare_names(const void *one, const void *other) { return strcmp(one, other); }

faceaa_status faceaa_owners_list(const char *folder, faceaa_owners *owners) {
    owners->count = 0;
    DIR *files = opendir(folder);
    if (!files) return errno == ENOENT ? FACEAA_OK : FACEAA_ERROR_FILE;
    faceaa_status status = FACEAA_OK;
    faceaa_name name;
    for (const struct dirent *file; !status && (file = readdir(files));) {
        if (!is_template(file->d_name, &name)) continue;
        if (owners->count == FACEAA_MAX_OWNERS)
            status = FACEAA_ERROR_LIMIT;
        else
            owners->names[owners->count++] = name;
    }
    closedir(files);
    qsort(owners->names, (size_t)owners->count, sizeof name, compare_names);
    return status;
}

int faceaa_owners_include(const faceaa_owners *owners, const char *name) {
    for (int index = 0; index < owners->count; index++)
        if (!strcmp(owners->names[index].text, name)) return 1;
    return 0;
}

static int path_of(const char *folder, const char *name, char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s/%s" SUFFIX, folder, name) < PATH_MAX;
}

faceaa_status faceaa_owner_load(const char *folder, const char *name, int beside,
                                faceaa_runner *runner) {
    char path[PATH_MAX];
    if (!path_of(folder, name, path)) return FACEAA_ERROR_FILE;
    return beside ? faceaa_runner_add_owner(runner, path) : faceaa_runner_load(runner, path);
}

faceaa_status faceaa_owner_save(const char *folder, const char *name, int overwrite,
                                faceaa_runner *runner) {
    char path[PATH_MAX];
    if (!path_of(folder, name, path) || (mkdir(folder, S_IRWXU) && errno != EEXIST))
        return FACEAA_ERROR_FILE;
    return faceaa_runner_save(runner, path, overwrite ? FACEAA_SAVE_OVERWRITE : 0);
}

faceaa_status faceaa_owner_delete(const char *folder, const char *name) {
    char path[PATH_MAX];
    if (!path_of(folder, name, path) || unlink(path) || !path_of(folder, DELETION_MARK, path))
        return FACEAA_ERROR_FILE;
    return faceaa_write_file(path, "", 0, 1);
}

int faceaa_owners_were_deleted(const char *folder) {
    char path[PATH_MAX];
    return path_of(folder, DELETION_MARK, path) && !access(path, F_OK);
}
