/* Builds with clang-cl include this before every file. Its <immintrin.h> may leave out whatever the
 * command line does not enable, while target.h enables an instruction set function by function. */
#if defined(__x86_64__)
#include <immintrin.h>

#include <smmintrin.h>
#include <popcntintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmiintrin.h>
#include <bmi2intrin.h>
#include <avxvnniintrin.h>
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512vnniintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#endif
