/* Merges the windows that pass a cascade into boxes, by the rules of OpenCV's groupRectangles. */
#ifndef FACEAA_HAAR_GROUPS_H
#define FACEAA_HAAR_GROUPS_H

#include "base/base.h"

size_t faceaa_groups_scratch_bytes(int hit_count);
/* `hits` are keys from haar_key, and are overwritten. Returns the number of boxes written. They
 * are cut to the image. */
int faceaa_group_hits(uint64_t *hits, int hit_count, int min_neighbors, const faceaa_image *image,
                      void *scratch, faceaa_box *boxes, int32_t *neighbours, int capacity);

#endif
