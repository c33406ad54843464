#include "export/deflate.h"

#include <string.h>

enum {
    END_OF_BLOCK = 256,
    SYMBOLS = 286,
    LONGEST_CODE = 14, /* so that four codes and a byte's leftovers fit in a word */
    WORD = sizeof(uint64_t),
    LONGEST_RUN = 256,
};

typedef struct code {
    uint16_t bits, length;
} code;

typedef struct bit_writer {
    ks_deflater held;
    uint8_t *next;
} bit_writer;

static inline void put(bit_writer *out, uint64_t bits, unsigned count) {
    out->held.bits |= bits << out->held.count;
    out->held.count += count;
}

static inline void flush(bit_writer *out) {
    for (unsigned i = 0; i < WORD; i++) {
        out->next[i] = (uint8_t)(out->held.bits >> 8 * i);
    }
    out->next += out->held.count / 8;
    out->held.bits >>= out->held.count & ~7U;
    out->held.count &= 7;
}

/* The whole words of zeros from `at`, in bytes, if they follow a zero that they can copy. */
static inline size_t run_at(const uint8_t *data, size_t at, size_t size) {
    static const uint8_t zeros[WORD] = {0};
    size_t run = 0;
    while (run < LONGEST_RUN && at + run + WORD <= size &&
           memcmp(data + at + run, zeros, WORD) == 0) {
        run += WORD;
    }
    return run > 0 && at > 0 && data[at - 1] == 0 ? run : 0;
}

static unsigned extra_bits_of(size_t run) {
    return 29U - (unsigned)__builtin_clz((unsigned)run - 3);
}

static size_t symbol_of(size_t run) {
    const unsigned extra = extra_bits_of(run);
    return END_OF_BLOCK + 1 + 4 * extra + ((run - 3) >> extra);
}

static void count_symbols(const uint8_t *data, size_t size, uint64_t counts[SYMBOLS]) {
    uint32_t tallies[WORD][END_OF_BLOCK] = {{0}}; /* apart, so that like bytes need not queue */
    size_t at = 0;
    while (at + WORD <= size) {
        const size_t run = run_at(data, at, size);
        if (run > 0) {
            counts[symbol_of(run)]++;
            at += run;
            continue;
        }
        for (size_t i = 0; i < WORD; i++) {
            tallies[i][data[at++]]++;
        }
    }
    while (at < size) {
        counts[data[at++]]++;
    }
    for (size_t i = 0; i < (size_t)WORD * END_OF_BLOCK; i++) {
        counts[i % END_OF_BLOCK] += tallies[i / END_OF_BLOCK][i % END_OF_BLOCK];
    }
    counts[END_OF_BLOCK] = 1;
    counts[0] += counts[0] == 0; /* a code needs two symbols */
}

/* Huffman's rule, with no symbol taken as rarer than `least`. Returns the longest length. */
static int find_lengths(const uint64_t counts[SYMBOLS], uint64_t least, code codes[SYMBOLS]) {
    uint64_t weight[2 * SYMBOLS];
    int leaves[SYMBOLS]; /* lightest first */
    int leaf_count = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        weight[symbol] = counts[symbol] > least ? counts[symbol] : least;
        if (counts[symbol] > 0) {
            int place = leaf_count++;
            for (; place > 0 && weight[leaves[place - 1]] > weight[symbol]; place--) {
                leaves[place] = leaves[place - 1];
            }
            leaves[place] = symbol;
        }
    }
    int parent[2 * SYMBOLS] = {0};
    for (int made = SYMBOLS, leaf = 0, fork = SYMBOLS; made < SYMBOLS + leaf_count - 1; made++) {
        weight[made] = 0;
        for (int branch = 0; branch < 2; branch++) {
            const bool is_leaf =
                leaf < leaf_count && (fork == made || weight[leaves[leaf]] <= weight[fork]);
            const int lightest = is_leaf ? leaves[leaf++] : fork++;
            weight[made] += weight[lightest];
            parent[lightest] = made;
        }
    }
    int longest = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        codes[symbol].length = 0;
        for (int node = parent[symbol]; node != 0; node = parent[node]) {
            codes[symbol].length++;
        }
        longest = codes[symbol].length > longest ? codes[symbol].length : longest;
    }
    return longest;
}

/* A code goes out from its highest bit, and all else from its lowest. */
static uint16_t reversed(unsigned bits, unsigned length) {
    unsigned turned = 0;
    for (unsigned i = 0; i < length; i++) {
        turned = turned << 1 | (bits >> i & 1);
    }
    return (uint16_t)turned;
}

static void make_codes(const uint64_t counts[SYMBOLS], size_t size, code codes[SYMBOLS]) {
    uint64_t least = 1 + (size >> LONGEST_CODE);
    while (find_lengths(counts, least, codes) > LONGEST_CODE) {
        least *= 2;
    }
    for (unsigned length = 1, next = 0; length <= LONGEST_CODE; length++, next *= 2) {
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            if (codes[symbol].length == length) {
                codes[symbol].bits = reversed(next++, length);
            }
        }
    }
}

/* The codes' lengths go as plain four-bit numbers. The only distance, 1, has a code of one bit. */
static void put_header(bit_writer *out, const code codes[SYMBOLS], bool last) {
    enum { OWN_CODES = 2, LENGTH_SYMBOLS = 19, REPEAT_SYMBOLS = 3 };
    put(out, last, 1);
    put(out, OWN_CODES, 2);
    put(out, SYMBOLS - 257, 5);
    put(out, 0, 5);
    put(out, LENGTH_SYMBOLS - 4, 4);
    for (int i = 0; i < LENGTH_SYMBOLS; i++) {
        put(out, i < REPEAT_SYMBOLS ? 0 : 4, 3);
        flush(out);
    }
    for (int symbol = 0; symbol <= SYMBOLS; symbol++) {
        put(out, reversed(symbol < SYMBOLS ? codes[symbol].length : 1, 4), 4);
        flush(out);
    }
}

static inline void put_code(bit_writer *out, code symbol) {
    put(out, symbol.bits, symbol.length);
}

size_t ks_deflate(ks_deflater *stream, const uint8_t *data, size_t size, bool last, uint8_t *out) {
    uint64_t counts[SYMBOLS] = {0};
    code codes[SYMBOLS];
    count_symbols(data, size, counts);
    make_codes(counts, size, codes);
    bit_writer header = {*stream, out};
    put_header(&header, codes, last);
    bit_writer body = header; /* whose address is never taken, so that it stays in registers */
    size_t at = 0;
    while (at + WORD <= size) {
        const size_t run = run_at(data, at, size);
        if (run > 0) {
            const unsigned extra = extra_bits_of(run);
            put_code(&body, codes[symbol_of(run)]);
            put(&body, (run - 3) & ((1U << extra) - 1), extra + 1);
            flush(&body);
            at += run;
            continue;
        }
        for (size_t i = 1; i <= WORD; i++) {
            put_code(&body, codes[data[at++]]);
            if (i % 4 == 0) {
                flush(&body);
            }
        }
    }
    while (at < size) {
        put_code(&body, codes[data[at++]]);
        flush(&body);
    }
    put_code(&body, codes[END_OF_BLOCK]);
    put(&body, 0, last ? 7 : 0);
    flush(&body);
    *stream = body.held;
    return (size_t)(body.next - out);
}
