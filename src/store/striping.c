#include "store/striping.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    PAGE = 1 << 12,
    USUAL_STRIPE = 1 << 20,
    LARGEST_STRIPE = 1 << 28,
    USUAL_WRITERS = 512, /* enough to fill a file system; more would queue to open the file */
};

/* A whole number, with K or M for 1024 or its square. 0 if it is none, or out of range. */
static int64_t parse_count(const char *text) {
    char *unit = NULL;
    const long long number = strtoll(text, &unit, 10);
    const int letter = toupper((unsigned char)*unit);
    const int shift = 10 * (letter == 'K') + 20 * (letter == 'M');
    return number > 0 && number <= LARGEST_STRIPE >> shift && unit[shift > 0] == '\0'
               ? number << shift
               : 0;
}

static bool choose(ks_striping *striping, const char *path, ks_error *error) {
    const char *size = getenv("KNITSIM_STRIPE_SIZE");
    const char *writers = getenv("KNITSIM_WRITERS");
    *striping = (ks_striping){USUAL_STRIPE, USUAL_WRITERS};
    /* Lustre and GPFS give their stripe as the block size. */
    struct stat status;
    if (stat(path, &status) == 0 && status.st_blksize > USUAL_STRIPE &&
        status.st_blksize <= LARGEST_STRIPE && status.st_blksize % PAGE == 0) {
        striping->size = status.st_blksize;
    }
    if (size != NULL && *size != '\0') {
        striping->size = parse_count(size);
        if (striping->size == 0 || striping->size % PAGE != 0) {
            return ks_fail(error, KS_BAD_INPUT,
                           "KNITSIM_STRIPE_SIZE is `%s`. Give a multiple of 4K up to 256M, such as "
                           "4M, or unset it",
                           size);
        }
    }
    if (writers != NULL && *writers != '\0') {
        striping->writers = (int)parse_count(writers);
    }
    return striping->writers > 0 ||
           ks_fail(
               error, KS_BAD_INPUT,
               "KNITSIM_WRITERS is `%s`. Give the number of ranks that are to write, or unset it",
               writers);
}

bool ks_striping_choose(ks_striping *striping, ks_team *team, const char *path, ks_error *error) {
    if (!ks_team_agree(team, team->rank != 0 || choose(striping, path, error), error)) {
        return false;
    }
    ks_team_broadcast(team, striping, sizeof *striping);
    striping->writers = striping->writers < team->size ? striping->writers : team->size;
    return true;
}
