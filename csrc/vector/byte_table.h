/* Looks bytes up in a table of 256, a vector at a time where the instruction set can. */
#ifndef FACEAA_VECTOR_BYTE_TABLE_H
#define FACEAA_VECTOR_BYTE_TABLE_H

#include "vector/granules.h"

#if FACEAA_NEON
#define BYTE_TABLE_LANES LANES_8
typedef struct {
    uint8x16x4_t quarters[4];
} byte_table;

VECTOR_INLINE void byte_table_fill(byte_table *table, const uint8_t values[256]) {
    memcpy(table, values, 256);
}

VECTOR_INLINE void byte_table_apply(const byte_table *table, const uint8_t *from, uint8_t *to) {
    const vu8 indices = vu8_load(from);
    vu8 found = {0};
    for (int i = 0; i < 4; i++)
        found |= (vu8)vqtbl4q_u8(table->quarters[i], (uint8x16_t)(indices - (uint8_t)(64 * i)));
    vu8_store(to, found);
}

#elif VECTOR_PICKS_BYTES
/* An index picks from every row of 16 up to its own, within its half of the table. Each row
 * therefore holds its difference from the one before. */
#define BYTE_TABLE_LANES LANES_8
typedef struct {
    vu8 rows[16];
} byte_table;

VECTOR_INLINE void byte_table_fill(byte_table *table, const uint8_t values[256]) {
    for (int row = 0; row < 16; row++) {
        const void *from[GRANULES];
        for (int i = 0; i < GRANULES; i++) from[i] = values + 16 * row;
        table->rows[row] = (vu8)vu16_load_granules(from);
    }
    for (int row = 15; row; row--)
        if (row != 8) table->rows[row] ^= table->rows[row - 1];
}

VECTOR_INLINE void byte_table_apply(const byte_table *table, const uint8_t *from, uint8_t *to) {
    const vu8 values = vu8_load(from);
    vu8 indices = values & 127, low = {0}, high = {0};
    for (int row = 0; row < 8; row++, indices -= 16) {
        low ^= vu8_pick(table->rows[row], indices);
        high ^= vu8_pick(table->rows[row + 8], indices);
    }
    vu8_store(to, vu8_select(VECTOR_MASK(vu8, (vi8)values < 0), high, low));
}

#else
#define BYTE_TABLE_LANES 8
typedef struct {
    uint8_t values[256];
} byte_table;

VECTOR_INLINE void byte_table_fill(byte_table *table, const uint8_t values[256]) {
    memcpy(table, values, 256);
}

VECTOR_INLINE void byte_table_apply(const byte_table *table, const uint8_t *from, uint8_t *to) {
    for (int i = 0; i < BYTE_TABLE_LANES; i++) to[i] = table->values[from[i]];
}
#endif

#endif
