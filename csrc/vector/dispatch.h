/* Run-time choice between the builds of a kernel family.
 *
 * kernels/NAME.h declares `struct faceaa_NAME_kernels`, a table of function pointers, followed by
 * FACEAA_DECLARE_KERNELS(NAME). kernels/NAME.c ends with FACEAA_DEFINE_KERNELS(NAME) = {...}.
 * Callers use faceaa_NAME_kernels()->function(...). */
#ifndef FACEAA_DISPATCH_H
#define FACEAA_DISPATCH_H

/* X(family, set) for each set, and DOTS(family, set, base) for one that only adds dot products. */
#if (defined(__GNUC__) || defined(__clang__)) && defined(__x86_64__)
#define FACEAA_X86 1
/* GCC 11 knows AVX-VNNI too, but the assembler that RHEL 9 pairs it with does not. */
#if __GNUC__ >= 12 || (defined(__clang__) && __has_include(<avxvnniintrin.h>)) ||                  \
    defined(FACEAA_EMULATE_AVXVNNI)
#define FACEAA_X86_DOTS 1
#define FACEAA_EACH_SET(X, DOTS, family)                                                           \
    X(family, plain) X(family, sse2) X(family, avx2) DOTS(family, avxvnni, avx2) X(family, avx512)
#else
#define FACEAA_EACH_SET(X, DOTS, family)                                                           \
    X(family, plain) X(family, sse2) X(family, avx2) X(family, avx512)
#endif
#elif (defined(__GNUC__) || defined(__clang__)) && defined(__aarch64__)
#define FACEAA_ARM 1
#define FACEAA_EACH_SET(X, DOTS, family)                                                           \
    X(family, plain) X(family, neon) DOTS(family, dotprod, neon)
#else
#define FACEAA_EACH_SET(X, DOTS, family) X(family, plain)
#endif

/* The position of the chosen set in FACEAA_EACH_SET. */
int faceaa_active_set(void);

#define FACEAA_TABLE(family, set) faceaa_##family##_kernels_##set
#define FACEAA_TABLE_EXPANDED(family, set) FACEAA_TABLE(family, set)
#define FACEAA_TABLE_EXTERN(family, set)                                                           \
    extern const struct faceaa_##family##_kernels FACEAA_TABLE(family, set);
#define FACEAA_DOT_TABLE_EXTERN(family, set, base) FACEAA_TABLE_EXTERN(family, set)
#define FACEAA_TABLE_ADDRESS(family, set) &FACEAA_TABLE(family, set),
#define FACEAA_BASE_TABLE_ADDRESS(family, set, base) &FACEAA_TABLE(family, base),
#define FACEAA_DOT_TABLE_ADDRESS(family, set, base) &FACEAA_TABLE(family, set),

#define FACEAA_DECLARE_TABLES(family, DOTS)                                                        \
    FACEAA_EACH_SET(FACEAA_TABLE_EXTERN, FACEAA_DOT_TABLE_EXTERN, family)                          \
    static inline const struct faceaa_##family##_kernels *faceaa_##family##_kernels(void) {        \
        static const struct faceaa_##family##_kernels *const tables[] = {                          \
            FACEAA_EACH_SET(FACEAA_TABLE_ADDRESS, DOTS, family)};                                  \
        return tables[faceaa_active_set()];                                                        \
    }
#define FACEAA_DECLARE_KERNELS(family) FACEAA_DECLARE_TABLES(family, FACEAA_BASE_TABLE_ADDRESS)
/* For a family that is also built for the sets with dot products. families.h lists it apart. */
#define FACEAA_DECLARE_DOT_KERNELS(family) FACEAA_DECLARE_TABLES(family, FACEAA_DOT_TABLE_ADDRESS)

#define FACEAA_DEFINE_KERNELS(family)                                                              \
    const struct faceaa_##family##_kernels FACEAA_TABLE_EXPANDED(family, FACEAA_SET)

#endif
