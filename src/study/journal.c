#include "study/journal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "input/case/document.h"

/* A word is a key, a checksum or a figure's bits: 16 hexadecimal digits, and a space. */
enum { FORMAT = 1, WORD = 17, HEAD_SIZE = 64 };

typedef struct reader {
    ks_journal *journal;
    FILE *inputs;
    long long lines, format; /* the lines that were whole */
    bool closed;
} reader;

/* What follows `word` at the start of `line`, or NULL. */
static const char *after(const char *line, const char *word) {
    return strncmp(line, word, strlen(word)) == 0 ? line + strlen(word) : NULL;
}

static void add_entry(ks_journal *journal, uint64_t key, bool failed, const char *text,
                      size_t length) {
    ks_journal_entry entry = {key, failed, ks_copy_text(&journal->pool, text, length)};
    if (entry.text != NULL) {
        KS_APPEND(&journal->pool, journal->trials, entry);
    }
}

static void take_line(reader *r, const char *line) {
    const char *rest = strchr(line, ' ');
    rest = rest != NULL ? rest + 1 : "";
    char *end = NULL;
    if (after(line, "knitsim-trials ") != NULL) {
        r->format = strtoll(rest, NULL, 10);
    } else if (after(line, "run ") != NULL) {
        r->journal->run = strtoull(rest, NULL, 16);
    } else if (after(line, "input ") != NULL) {
        (void)fprintf(r->inputs, "%s\n", rest);
    } else if (after(line, "output ") != NULL) {
        const char *name = ks_copy_text(&r->journal->pool, rest, strlen(rest));
        KS_APPEND(&r->journal->pool, r->journal->outputs, name);
    } else if (after(line, "trial ") != NULL || after(line, "failed ") != NULL) {
        uint64_t key = strtoull(rest, &end, 16);
        end += *end == ' ';
        add_entry(r->journal, key, line[0] == 'f', end, strlen(end));
    } else if (after(line, "lines ") != NULL) {
        r->closed = strtoll(rest, &end, 10) == r->lines;
        r->journal->ended = strcmp(end, " ended") == 0;
    }
    r->lines++;
}

static void read_lines(reader *r, FILE *stream) {
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stream)) > 0;) {
        if (length > WORD && line[WORD - 1] == ' ' && line[length - 1] == '\n' &&
            strtoull(line, NULL, 16) == ks_hash_piece(0, line + WORD, (size_t)length - WORD - 1)) {
            line[length - 1] = '\0';
            take_line(r, line + WORD);
        } else {
            r->journal->damaged = true;
        }
    }
    free(line);
}

bool ks_journal_read(ks_journal *journal, ks_error *error) {
    FILE *stream = fopen(journal->path, "rb");
    if (stream == NULL) {
        return ks_fail_io(error, "read", journal->path, errno);
    }
    char *inputs = NULL;
    size_t size = 0;
    reader r = {.journal = journal, .inputs = open_memstream(&inputs, &size)};
    if (r.inputs != NULL) {
        read_lines(&r, stream);
    }
    bool ok = feof(stream) || ks_fail_io(error, "read", journal->path, errno);
    (void)fclose(stream);
    if (r.inputs != NULL && fclose(r.inputs) == 0) {
        journal->inputs = ks_copy_text(&journal->pool, inputs, size);
    }
    free(inputs);
    journal->damaged = journal->damaged || !r.closed;
    return ok && (journal->inputs != NULL || ks_fail(error, KS_BAD_INPUT, "out of memory")) &&
           ks_pool_check(&journal->pool, error) &&
           (r.format <= FORMAT ||
            ks_fail(error, KS_BAD_INPUT,
                    "%s has format %lld, and this knitsim reads up to %d. Use the knitsim that "
                    "wrote it, or start again with --overwrite",
                    journal->path, r.format, FORMAT));
}

typedef struct writer {
    FILE *stream;
    long long lines;
    char *line;
    size_t capacity;
    ks_pool *pool;
} writer;

/* `head`, and `text` as far as its first line break. */
static void put_line(writer *w, const char *head, const char *text) {
    const size_t length = strlen(head) + strcspn(text, "\n");
    if (KS_RESERVE(w->pool, w->line, w->capacity, length + 1)) {
        (void)snprintf(w->line, length + 1, "%s%.*s", head, (int)(length - strlen(head)), text);
        (void)fprintf(w->stream, "%016" PRIx64 " %s\n", ks_hash_piece(0, w->line, length), w->line);
        w->lines++;
    }
}

static int compare_keys(const void *one, const void *other) {
    const ks_journal_entry *a = one, *b = other;
    return (a->key > b->key) - (a->key < b->key);
}

static void put_lines(writer *w, const ks_journal *journal) {
    char head[HEAD_SIZE];
    (void)snprintf(head, sizeof head, "knitsim-trials %d", FORMAT);
    put_line(w, head, "");
    (void)snprintf(head, sizeof head, "run %016" PRIx64, journal->run);
    put_line(w, head, "");
    for (const char *line = journal->inputs; *line != '\0'; line += *line == '\n') {
        put_line(w, "input ", line);
        line += strcspn(line, "\n");
    }
    for (size_t i = 0; i < journal->outputs.count; i++) {
        put_line(w, "output ", journal->outputs.items[i]);
    }
    for (size_t i = 0; i < journal->trials.count; i++) {
        const ks_journal_entry *entry = &journal->trials.items[i];
        (void)snprintf(head, sizeof head, "%s %016" PRIx64 " ", entry->failed ? "failed" : "trial",
                       entry->key);
        put_line(w, head, entry->text);
    }
    (void)snprintf(head, sizeof head, "lines %lld ", w->lines);
    put_line(w, head, journal->ended ? "ended" : "unfinished");
}

bool ks_journal_write(ks_journal *journal, ks_error *error) {
    ks_atomic_file file;
    if (!ks_pool_check(&journal->pool, error) || !ks_atomic_open(&file, journal->path, error)) {
        return false;
    }
    if (journal->trials.count > 0) { /* so that a trial made again takes its old place */
        qsort(journal->trials.items, journal->trials.count, sizeof(ks_journal_entry), compare_keys);
    }
    ks_pool pool = {0};
    put_lines(&(writer){.stream = file.stream, .pool = &pool}, journal);
    const bool whole = ks_pool_check(&pool, error);
    ks_pool_release(&pool);
    if (!whole) {
        ks_atomic_discard(&file);
    }
    return whole && ks_atomic_commit(&file, error);
}

void ks_journal_add(ks_journal *journal, uint64_t key, const double *figures, int count,
                    const char *failure) {
    char *text = failure == NULL ? KS_NEW(&journal->pool, char, (size_t)count *WORD + 1) : NULL;
    for (size_t i = 0; text != NULL && i < (size_t)count; i++) {
        uint64_t bits;
        memcpy(&bits, &figures[i], sizeof bits);
        (void)snprintf(text + i * WORD, WORD + 1, "%016" PRIx64 "%s", bits,
                       i + 1 < (size_t)count ? " " : "");
    }
    if (failure != NULL) {
        add_entry(journal, key, true, failure, strlen(failure));
    } else if (text != NULL) {
        ks_journal_entry entry = {key, false, text};
        KS_APPEND(&journal->pool, journal->trials, entry);
    }
}

bool ks_journal_find(const ks_journal *journal, uint64_t key, double *figures, int count,
                     const char **failure) {
    for (size_t n = 0; n < journal->trials.count; n++) {
        const ks_journal_entry *entry = &journal->trials.items[n];
        if (entry->key != key ||
            (!entry->failed && strlen(entry->text) + 1 != (size_t)count * WORD)) {
            continue;
        }
        *failure = entry->failed ? entry->text : NULL;
        for (size_t i = 0; !entry->failed && i < (size_t)count; i++) {
            const uint64_t bits = strtoull(entry->text + i * WORD, NULL, 16);
            memcpy(&figures[i], &bits, sizeof bits);
        }
        return true;
    }
    return false;
}
