#define _GNU_SOURCE /* NOLINT: for sync_file_range */
#include "store/written_rows.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/seal.h"

/* Bytes that are worth sending on their way, so that a later sync waits less. */
enum { EARLY_WRITEBACK = 1 << 19 };

struct ks_written_piece {
    uint64_t begin, end;
};

bool ks_rows_write(ks_written_rows *rows, int64_t offset, const void *bytes, size_t size) {
    if (!KS_RESERVE(&rows->pool, rows->pieces, rows->capacity, rows->count + 1)) {
        errno = ENOMEM;
        return false;
    }
    rows->pieces[rows->count++] =
        (struct ks_written_piece){(uint64_t)offset, (uint64_t)offset + size};
    rows->hash += ks_hash_piece((uint64_t)offset, bytes, size);
    for (size_t done = 0; done < size;) {
        const ssize_t count = pwrite(rows->descriptor, (const char *)bytes + done, size - done,
                                     (off_t)offset + (off_t)done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    if (size >= EARLY_WRITEBACK) {
        (void)sync_file_range(rows->descriptor, offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
    }
    return true;
}

void ks_rows_uncache(const ks_written_rows *rows) {
    (void)posix_fadvise(rows->descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

bool ks_rows_verify(const ks_written_rows *rows) {
    uint64_t hash = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        const struct ks_written_piece *piece = &rows->pieces[i];
        ok = ks_seal_hash_range(rows->descriptor, piece->begin, piece->end, &hash);
    }
    return ok && hash == rows->hash;
}
