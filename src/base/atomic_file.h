/* Files that are whole or absent: each is written under a temporary name, synced and renamed. No
 * call here is collective. */
#ifndef KS_BASE_ATOMIC_FILE_H
#define KS_BASE_ATOMIC_FILE_H

#include <stdio.h>

#include "base/error.h"

enum { KS_PATH_SIZE = 4096 };

#define KS_PARTIAL_SUFFIX ".part"

typedef struct ks_atomic_file {
    FILE *stream;  /* write to it unchecked: the commit sees any failure */
    bool unsynced; /* set it for a file that need not outlive a crash of the machine */
    char path[KS_PATH_SIZE], partial[KS_PATH_SIZE];
} ks_atomic_file;

/* After a success, end with exactly one of commit and discard. */
bool ks_atomic_open(ks_atomic_file *file, const char *path, ks_error *error);
bool ks_atomic_open_in(ks_atomic_file *file, const char *folder, const char *name, ks_error *error);
bool ks_atomic_commit(ks_atomic_file *file, ks_error *error);
void ks_atomic_discard(ks_atomic_file *file);

bool ks_path_join(char path[KS_PATH_SIZE], const char *folder, const char *name, ks_error *error);

/* The temporary name of `path`. */
bool ks_path_partial(char partial[KS_PATH_SIZE], const char *path, ks_error *error);

/* The folder that holds `path`; returns the rest. */
const char *ks_path_split(char folder[KS_PATH_SIZE], const char *path);

/* Whether both exist and are one file, by whatever links they are reached. */
bool ks_is_same_file(const char *one, const char *other);

/* Whether both can be read, and hold the same bytes. */
bool ks_have_same_bytes(const char *one, const char *other);

/* Renames. If `synced`, the new name outlives a crash. */
bool ks_path_publish(const char *partial, const char *path, bool synced, ks_error *error);

/* Sends a file, or a folder's names, to the disk. False, with errno set, on failure. */
bool ks_path_sync(const char *path);

/* KS_IO_FAILURE: "cannot <action> <path>", the reason for `number` (an errno), and a remedy. */
void ks_error_set_io(ks_error *error, const char *action, const char *path, int number);
#define ks_fail_io(...) (ks_error_set_io(__VA_ARGS__), false)

#endif
