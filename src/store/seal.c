#include "store/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/hash.h"
#include "store/state_hash.h"

enum { CHUNK = 1 << 18 };

static const char opening[] = "knitsim seal 1\nsize ";

bool ks_seal_hash_range(int descriptor, uint64_t begin, uint64_t end, uint64_t *hash) {
    unsigned char chunk[CHUNK];
    for (uint64_t offset = begin; offset < end; offset += CHUNK) {
        size_t size = end - offset < CHUNK ? (size_t)(end - offset) : CHUNK;
        errno = 0;
        if (pread(descriptor, chunk, size, (off_t)offset) != (ssize_t)size) {
            return false;
        }
        *hash += ks_hash_piece(offset, chunk, size);
    }
    return true;
}

static void compose(char seal[KS_SEAL_SIZE], uint64_t size, uint64_t hash) {
    memset(seal, 0, KS_SEAL_SIZE);
    (void)snprintf(seal, KS_SEAL_SIZE, "%s%" PRIu64 "\nchecksum %016" PRIx64 "\n", opening, size,
                   hash);
}

bool ks_seal_write(int descriptor, uint64_t size, uint64_t hash) {
    char seal[KS_SEAL_SIZE];
    compose(seal, size, hash);
    return pwrite(descriptor, seal, sizeof seal, 0) == (ssize_t)sizeof seal;
}

static bool read_seal(int descriptor, const char *path, char seal[KS_SEAL_SIZE + 1], uint64_t *size,
                      ks_error *error) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 ||
        pread(descriptor, seal, KS_SEAL_SIZE, 0) < 0) {
        return ks_fail_io(error, "read", path, errno);
    }
    if (strncmp(seal, opening, strlen(opening)) != 0) {
        return ks_fail(error, KS_IO_FAILURE, "%s is damaged, or was not written by knitsim", path);
    }
    *size = strtoull(seal + strlen(opening), NULL, 10);
    if (*size != (uint64_t)status.st_size || *size < KS_SEAL_SIZE) {
        return ks_fail(error, KS_IO_FAILURE,
                       "%s is damaged or truncated: it has %jd bytes, and should have %" PRIu64,
                       path, (intmax_t)status.st_size, *size);
    }
    return true;
}

static bool hash_share(const ks_team *team, int descriptor, uint64_t size, uint64_t *hash) {
    uint64_t share = (size / CHUNK / (uint64_t)team->size + 1) * CHUNK;
    uint64_t begin = KS_SEAL_SIZE + share * (uint64_t)team->rank;
    return ks_seal_hash_range(descriptor, begin, begin + share < size ? begin + share : size, hash);
}

bool ks_seal_check(ks_team *team, const char *path, ks_error *error) {
    char found[KS_SEAL_SIZE + 1] = {0};
    uint64_t size = 0;
    uint64_t hash = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = read_seal(descriptor, path, found, &size, error) &&
              (hash_share(team, descriptor, size, &hash) || ks_fail_io(error, "read", path, errno));
    if (descriptor >= 0) {
        (void)close(descriptor);
    }
    if (!ks_team_agree(team, ok, error)) {
        return false;
    }
    char expected[KS_SEAL_SIZE];
    compose(expected, size, ks_hash_total(team, hash));
    ok = memcmp(found, expected, KS_SEAL_SIZE) == 0 ||
         ks_fail(error, KS_IO_FAILURE, "%s is damaged: its checksum does not match", path);
    return ks_team_agree(team, ok, error);
}
