/* Numbers in binary files, lowest byte first on any machine. Each call returns the next place. */
#ifndef KS_EXPORT_LITTLE_ENDIAN_H
#define KS_EXPORT_LITTLE_ENDIAN_H

#include <stdint.h>
#include <string.h>

#include "base/vec3.h"

static inline uint8_t *ks_pack_integer(uint8_t *bytes, uint64_t value, int size) {
    for (int i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(value >> 8 * i);
    }
    return bytes + size;
}

/* As three floats. */
static inline uint8_t *ks_pack_vector(uint8_t *bytes, ks_vec3 vector) {
    float values[3] = {(float)vector.x, (float)vector.y, (float)vector.z};
    uint32_t bits[3];
    memcpy(bits, values, sizeof bits);
    for (int i = 0; i < 3; i++) {
        bytes = ks_pack_integer(bytes, bits[i], 4);
    }
    return bytes;
}

#endif
