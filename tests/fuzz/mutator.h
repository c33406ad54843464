/* Seeded damage to a sample, for the fuzzers. Each takes the arguments [ROUNDS [SEED]]. */
#ifndef KS_TESTS_MUTATOR_H
#define KS_TESTS_MUTATOR_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

typedef struct mutator {
    uint64_t state;
    long rounds, round;
    const char *const *words; /* worth inserting; ends with NULL. May be NULL */
} mutator;

typedef struct sample {
    uint8_t *bytes;
    size_t size, capacity;
} sample;

static inline mutator mutator_from(int argc, char **argv, long default_rounds) {
    return (mutator){.rounds = argc > 1 ? strtol(argv[1], NULL, 10) : default_rounds,
                     .state = argc > 2 ? strtoull(argv[2], NULL, 10) : 1};
}

/* Below `bound`, which is not 0. */
static inline size_t pick(mutator *m, size_t bound) {
    m->state = m->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(m->state >> 33) % bound;
}

static inline void require(const mutator *m, bool holds, const char *claim) {
    if (!holds) {
        (void)fprintf(stderr, "round %ld: expected %s\n", m->round, claim);
        abort();
    }
}

static inline void require_refusal(const mutator *m, const ks_error *error) {
    require(m, error->status == KS_BAD_INPUT && error->message[0] != '\0',
            "a refusal to be bad input, with a message");
}

static inline void save_sample(const mutator *m, const sample *s, const char *path) {
    FILE *stream = fopen(path, "wb");
    require(
        m, stream != NULL && fwrite(s->bytes, 1, s->size, stream) == s->size && fclose(stream) == 0,
        "a writable working directory");
}

static inline void splice(sample *s, size_t at, size_t removed, const void *added, size_t count) {
    removed = removed < s->size - at ? removed : s->size - at;
    if (s->size - removed + count <= s->capacity) {
        memmove(s->bytes + at + count, s->bytes + at + removed, s->size - at - removed);
        memcpy(s->bytes + at, added, count);
        s->size += count - removed;
    }
}

static inline void mutate_once(mutator *m, sample *s) {
    static const uint32_t edges[] = {0, 1, 2, 0xff, 0x100, 0xffff, 0x7fffffff, 0x80000000, ~0U};
    /* Half of the damage goes to the first bytes, where a binary format has its header. */
    size_t at = pick(m, m->words == NULL && s->size > 64 && pick(m, 2) ? 64 : s->size);
    size_t count = 1 + pick(m, 24);
    uint8_t piece[24];
    size_t word_count = 0;
    while (m->words != NULL && m->words[word_count] != NULL) {
        word_count++;
    }
    switch (pick(m, word_count > 0 ? 14 : 8)) {
    case 0:
    case 1:
        s->bytes[at] ^= (uint8_t)(1U << pick(m, 8));
        break;
    case 2:
        s->bytes[at] = (uint8_t)pick(m, 256);
        break;
    case 3:
        s->bytes[at] += (uint8_t)(pick(m, 9) - 4);
        break;
    case 4:
        splice(s, at & ~(size_t)1, 4, &edges[pick(m, sizeof edges / sizeof *edges)], 4);
        break;
    case 5:
        splice(s, at, count, "", 0);
        break;
    case 6:
        count = count < s->size - at ? count : s->size - at;
        memcpy(piece, s->bytes + at, count);
        splice(s, pick(m, s->size), 0, piece, count);
        break;
    case 7:
        s->size = at;
        break;
    default: {
        const char *word = m->words[pick(m, word_count)];
        splice(s, at, pick(m, 4), word, strlen(word));
    }
    }
}

/* Fills `s` with a damaged copy of `original`, which must fit. */
static inline void mutate(mutator *m, sample *s, const void *original, size_t size) {
    memcpy(s->bytes, original, size);
    s->size = size;
    do {
        mutate_once(m, s);
    } while (s->size > 0 && pick(m, 2));
}

#endif
