/* A pretrained embedding network as a describer. The core aligns the face and normalises the
 * output. It runs mobilefacenet itself, and the host runs any other. docs/embedders.md has the
 * details. */
#ifndef FACEAA_EMBEDDER_H
#define FACEAA_EMBEDDER_H

#include "base.h"

/* Runs the network on a float tensor of this four-dimensional shape, whose first side is 1.
 * Returns 0 once it has written `dimension` floats, and anything else if the network failed or gave
 * another number of them. It is called on whichever threads use the describer. */
typedef int (*faceaa_run_network)(void *context, const float *input, const int64_t shape[4],
                                  float *output, int32_t dimension);

typedef struct faceaa_embedder faceaa_embedder;

/* Copies the description. If `run` is NULL, `network` is an .engine file, which is copied too.
 * Otherwise it is the ONNX file that `run` will run, and is only checked. FACEAA_ERROR_MISMATCH if
 * the description was made for another. */
faceaa_status faceaa_embedder_open(faceaa_embedder **embedder, const void *description,
                                   size_t description_size, const void *network,
                                   size_t network_size, faceaa_run_network run, void *context);
void faceaa_embedder_close(faceaa_embedder *embedder);

/* Takes each view's clarity from another describer, which it borrows: the built-in one. Without
 * this every view counts as clear. Call it once, before faceaa_embedder_describer. */
void faceaa_embedder_judge_by(faceaa_embedder *embedder, faceaa_describer judge);

/* Valid until the embedder is closed. An output that is not finite, or is all zeros, gives
 * FACEAA_ERROR_CALLBACK. Without calibration the slope is 0, so no score is evidence for the owner.
 */
faceaa_describer faceaa_embedder_describer(faceaa_embedder *embedder);

#endif
