/* The face crops and pixel features of Fathy, Patel and Chellappa (2015).
 *
 * A box may overhang the image, whose edge then repeats, but it must overlap it. */
#ifndef FACEAA_CROPS_H
#define FACEAA_CROPS_H

#include "base.h"

#define FACEAA_CROP_SIDE 256 /* of the crop that the features are taken from */
#define FACEAA_CROP_MAX_SIDE 4096
#define FACEAA_PIXEL_FEATURES 400

size_t faceaa_crop_scratch_bytes(int side);
/* Resizes the box to side x side contiguous pixels and equalises their histogram. */
faceaa_status faceaa_equalized_crop(const faceaa_image *gray, faceaa_box box, int side,
                                    void *scratch, uint8_t *crop);

/* Both need faceaa_crop_scratch_bytes(FACEAA_CROP_SIDE). Holistic: the crop at 20 x 20. MEEN, in
 * rows x columns: the mouth at 7 x 14, the left and the right eye at 9 x 11, the nose at 8 x 13. */
faceaa_status faceaa_holistic_pixels(const faceaa_image *gray, faceaa_box box, void *scratch,
                                     uint8_t values[FACEAA_PIXEL_FEATURES]);
faceaa_status faceaa_meen_pixels(const faceaa_image *gray, const faceaa_face *face, void *scratch,
                                 uint8_t values[FACEAA_PIXEL_FEATURES]);

/* Whether the eyes, nose and mouth all lie 5 pixels or more inside the box. The functions here do
 * not apply this rule themselves. */
int faceaa_passes_edge_rule(const faceaa_face *face);

/* The same values with their mean taken off, at unit length. Too weak to guard a device with. */
faceaa_describer faceaa_holistic_describer(void);
faceaa_describer faceaa_meen_describer(void);

#endif
