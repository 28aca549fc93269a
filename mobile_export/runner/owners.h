/* A folder with a template, NAME.faceaa, for each owner. */
#ifndef FACEAA_OWNERS_H
#define FACEAA_OWNERS_H

#include "faceaa_guard.h"

int faceaa_name_is_sound(const char *name);
/* A folder that does not exist yet has none. */
faceaa_status faceaa_owners_list(const char *folder, faceaa_owners *owners);
int faceaa_owners_include(const faceaa_owners *owners, const char *name);

/* Makes this person the runner's only owner, or with `beside` one more. */
faceaa_status faceaa_owner_load(const char *folder, const char *name, int beside,
                                faceaa_runner *runner);
/* Of the runner's first owner. */
faceaa_status faceaa_owner_save(const char *folder, const char *name, int overwrite,
                                faceaa_runner *runner);
faceaa_status faceaa_owner_delete(const char *folder, const char *name);
/* Whether any ever was, from this folder. */
int faceaa_owners_were_deleted(const char *folder);

#endif
