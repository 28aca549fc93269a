/* The built-in descriptor: a face as a unit vector, with no network runtime. */
#ifndef FACEAA_DESCRIPTOR_H
#define FACEAA_DESCRIPTOR_H

#include "base.h"

typedef struct faceaa_descriptor faceaa_descriptor;

/* Reads descriptor.bin. The bytes are copied. After a failure *descriptor is NULL. */
faceaa_status faceaa_descriptor_load(const void *bytes, size_t size,
                                     faceaa_descriptor **descriptor);
void faceaa_descriptor_free(faceaa_descriptor *descriptor);

/* The describer borrows the descriptor, and any number of threads may share it. It reads the luma
 * and the landmarks, and gives FACEAA_ERROR_NO_FACE if these lie on one spot or outside the frame.
 */
faceaa_describer faceaa_descriptor_describer(const faceaa_descriptor *descriptor);

#endif
