/* Tells whether anything has moved in a scene with no face, at a fraction of a search's cost. */
#ifndef FACEAA_SCENE_H
#define FACEAA_SCENE_H

#include "detect/search.h"

enum { SCENE_MOST_CELLS = 8192 };

/* The mean grey levels of a grid of cells, as they were at the last change. */
typedef struct {
    int count; /* 0 before the first frame */
    uint8_t cells[SCENE_MOST_CELLS];
} faceaa_scene;

/* Whether the frame differs from the kept scene by more than noise and a modest change of
 * exposure. If so it becomes the kept one; so a change that comes slowly adds up, and counts. */
int faceaa_scene_has_changed(faceaa_scene *scene, const faceaa_search *search,
                             const faceaa_image *gray);

#endif
