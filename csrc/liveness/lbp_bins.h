/* From the kernels' codes to histogram bins. */
#ifndef FACEAA_LBP_BINS_H
#define FACEAA_LBP_BINS_H

#include "base/base.h"

/* Fills 2^points entries, and returns the number of bins. */
int32_t faceaa_lbp_fill_bins(int points, int mapping, uint16_t *bins);

#endif
