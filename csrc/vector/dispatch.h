/* Run-time choice between the builds of a kernel family.
 *
 * kernels/NAME.h declares `struct faceaa_NAME_kernels`, a table of function pointers, followed by
 * FACEAA_DECLARE_KERNELS(NAME). kernels/NAME.c ends with FACEAA_DEFINE_KERNELS(NAME) = {...}.
 * Callers use faceaa_NAME_kernels()->function(...). */
#ifndef FACEAA_DISPATCH_H
#define FACEAA_DISPATCH_H

#if (defined(__GNUC__) || defined(__clang__)) && defined(__x86_64__)
#define FACEAA_X86 1
#define FACEAA_EACH_SET(X, family)                                                                 \
    X(family, plain) X(family, sse2) X(family, avx2) X(family, avx512)
#elif (defined(__GNUC__) || defined(__clang__)) && defined(__aarch64__)
#define FACEAA_ARM 1
#define FACEAA_EACH_SET(X, family) X(family, plain) X(family, neon)
#else
#define FACEAA_EACH_SET(X, family) X(family, plain)
#endif

/* The position of the chosen set in FACEAA_EACH_SET. */
int faceaa_active_set(void);

#define FACEAA_TABLE(family, set) faceaa_##family##_kernels_##set
#define FACEAA_TABLE_EXTERN(family, set)                                                           \
    extern const struct faceaa_##family##_kernels FACEAA_TABLE(family, set);
#define FACEAA_TABLE_ADDRESS(family, set) &FACEAA_TABLE(family, set),
#define FACEAA_TABLE_EXPANDED(family, set) FACEAA_TABLE(family, set)

#define FACEAA_DECLARE_KERNELS(family)                                                             \
    FACEAA_EACH_SET(FACEAA_TABLE_EXTERN, family)                                                   \
    static inline const struct faceaa_##family##_kernels *faceaa_##family##_kernels(void) {        \
        static const struct faceaa_##family##_kernels *const tables[] = {                          \
            FACEAA_EACH_SET(FACEAA_TABLE_ADDRESS, family)};                                        \
        return tables[faceaa_active_set()];                                                        \
    }

#define FACEAA_DEFINE_KERNELS(family)                                                              \
    const struct faceaa_##family##_kernels FACEAA_TABLE_EXPANDED(family, FACEAA_SET)

#endif
