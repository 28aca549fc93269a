/* Every kernel family. One file for each instruction set includes this, so static names must
 * differ between families. */
#include "vector/vector.h"

#include "kernels/engine.c"

#if !FACEAA_DOT_FAMILIES_ONLY
#include "kernels/crops.c"
#include "kernels/haar.c"
#include "kernels/lbp.c"
#include "kernels/life.c"
#include "kernels/network.c"
#include "kernels/patch.c"
#include "kernels/upright.c"
#endif
