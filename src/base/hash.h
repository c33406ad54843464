/* A checksum that can be taken piece by piece, in any order and on any rank: each 32-bit word is
 * scrambled with its place in the whole, and the results are added. A change to one word always
 * shows. It guards against accidents, not against forgery. */
#ifndef KS_BASE_HASH_H
#define KS_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The share of `size` bytes that lie `offset` bytes into the whole. The offset is a multiple of 4,
 * and so is the size of every piece but the last. */
uint64_t ks_hash_piece(uint64_t offset, const void *bytes, size_t size);

#endif
