/* Keeps two runs out of one folder. The kernel holds the lock, so it ends with its process, however
 * that dies. No call here is collective. */
#ifndef KS_STORE_FOLDER_LOCK_H
#define KS_STORE_FOLDER_LOCK_H

#include "base/atomic_file.h"

/* Zeroed, it holds nothing. */
typedef struct ks_folder_lock {
    bool held;
    bool enforced; /* false on a file system without locks */
    bool made_folder;
    int descriptor;
    const char *folder;
    char path[KS_PATH_SIZE];
} ks_folder_lock;

/* Makes the folder and its parents if need be. */
bool ks_folder_lock_take(ks_folder_lock *lock, const char *folder, ks_error *error);

/* Until its release, this thread may take the lock again, under the same name of the folder. */
void ks_folder_lock_lend(const ks_folder_lock *lock);

/* A folder that was made for the lock, and is still empty, goes with it. */
void ks_folder_lock_release(ks_folder_lock *lock);

#endif
