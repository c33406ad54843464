/* A quick compressor for a picture's differences, in the blocks of RFC 1951. Shaded yarn seldom
 * repeats itself exactly, so it looks for no match but a run of zeros. */
#ifndef KS_EXPORT_DEFLATE_H
#define KS_EXPORT_DEFLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bits that a block leaves over for the next. A stream starts zeroed. */
typedef struct ks_deflater {
    uint64_t bits;
    unsigned count;
} ks_deflater;

/* The room that a block needs for its output. */
static inline size_t ks_deflate_room(size_t size) {
    return 2 * size + 256;
}

/* Compresses a block, and returns the number of bytes that it has put in `out`. */
size_t ks_deflate(ks_deflater *stream, const uint8_t *data, size_t size, bool last, uint8_t *out);

#endif
