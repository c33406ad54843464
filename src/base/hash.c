#include "base/hash.h"

#include <string.h>

/* One-to-one in `word`. The constants are those of the SplitMix64 generator. */
static uint64_t scramble(uint64_t place, uint32_t word) {
    uint64_t bits = (place + 1) * UINT64_C(0x9e3779b97f4a7c15) + word;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

uint64_t ks_hash_piece(uint64_t offset, const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    uint64_t place = offset / sizeof(uint32_t);
    uint64_t hash = 0;
    for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t), next += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, next, sizeof word);
        hash += scramble(place++, word);
    }
    if (size > 0) {
        uint32_t word = 0;
        memcpy(&word, next, size);
        hash += scramble(place, word);
    }
    return hash;
}
