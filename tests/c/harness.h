/* Compares every instruction set with plain C.
 *
 * To add a family, put a file in families/ with one FAMILY(name, cases) { ... }. The body draws a
 * random case, runs it, and passes every result to `observe`. It is replayed with the same draws on
 * each instruction set. Take memory from the functions below: it is exactly as large as asked, so
 * that the sanitizers see any overrun, and it is freed after the case. */
#ifndef HARNESS_H
#define HARNESS_H

#include "base/base.h"

void add_family(const char *name, int cases, void (*run)(void));
#define FAMILY(name, cases)                                                                        \
    static void run_case(void);                                                                    \
    __attribute__((constructor)) static void enlist(void) { add_family(#name, cases, run_case); }  \
    static void run_case(void)

_Noreturn void fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

void observe(const void *bytes, size_t size);

/* Both ends are included. Draw once in a statement: compilers order arguments differently. */
int random_int(int low, int high);
float random_float(float low, float high);

/* Holds different rubbish for each instruction set, so a result that rests on it will differ. */
void *unset_bytes(size_t size);
uint8_t *random_bytes(size_t size);
/* Noise, black and white blocks, or smooth shading. Its stride is random and its last row unpadded.
 */
faceaa_image random_image(int width, int height, int channels);
/* An upright face of roughly human shape, which overlaps the image and may overhang it. */
faceaa_face random_face(const faceaa_image *image);
/* The content of a file in the folder of bundled models. */
const void *bundled(const char *name, size_t *size);

/* Observes the describer's status and vector for a random face. */
void observe_describer(faceaa_describer describer);

#endif
