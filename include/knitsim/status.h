/* How every knitsim call reports its outcome. */
#ifndef KNITSIM_STATUS_H
#define KNITSIM_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the program's exit codes. */
typedef enum ks_status {
    KS_OK = 0,
    KS_BAD_INPUT = 2,
    KS_NOT_CONVERGED = 3, /* or a damaged fabric, or a numerical failure */
    KS_IO_FAILURE = 4,
    KS_STOPPED = 75, /* with a checkpoint to resume from */
} ks_status;

enum { KS_MESSAGE_SIZE = 2048 };

/* For `dry`, `wet` or `full`: the case's `relaxation`, which is the state that a size is in. */
enum { KS_RELAXATION_SIZE = 8 };

typedef struct ks_error {
    ks_status status;
    char message[KS_MESSAGE_SIZE]; /* names the place and the remedy */
} ks_error;

#ifdef __cplusplus
}
#endif

#endif
