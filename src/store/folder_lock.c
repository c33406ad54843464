#include "store/folder_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Ranks outlive a killed launcher by a second or two. */
enum { ATTEMPTS = 60, PAUSE_NANOSECONDS = 50000000 };

static _Thread_local const ks_folder_lock *lent;

static bool make_folder(ks_folder_lock *lock, ks_error *error) {
    char parent[KS_PATH_SIZE];
    const char *folder = lock->folder;
    for (const char *slash = folder; (slash = strchr(slash + 1, '/')) != NULL;) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - folder), folder);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST && access(parent, F_OK) != 0) {
            break; /* the folder itself fails below */
        }
    }
    struct stat status;
    lock->made_folder = mkdir(folder, 0777) == 0;
    int number = errno;
    if (stat(folder, &status) != 0) {
        return ks_fail_io(error, "make the folder", folder, number);
    }
    return S_ISDIR(status.st_mode) || ks_fail_io(error, "write to", folder, ENOTDIR);
}

/* A holder unlinks the file before it lets go, so a lock on a file without a name is void. */
static bool try_to_lock(ks_folder_lock *lock) {
    if (flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0) {
        return errno != EWOULDBLOCK && errno != EINTR;
    }
    struct stat held;
    struct stat named;
    lock->enforced = fstat(lock->descriptor, &held) == 0 && stat(lock->path, &named) == 0 &&
                     held.st_ino == named.st_ino;
    return lock->enforced;
}

static void name_holder(int descriptor) {
    char host[64] = {0};
    (void)gethostname(host, sizeof host - 1);
    if (ftruncate(descriptor, 0) == 0) {
        dprintf(descriptor, "process %ld on %s", (long)getpid(), host);
    }
}

bool ks_folder_lock_take(ks_folder_lock *lock, const char *folder, ks_error *error) {
    *lock = (ks_folder_lock){.folder = folder};
    if (lent != NULL && strcmp(lent->folder, folder) == 0) {
        lock->enforced = true; /* or the lender has warned */
        return true;
    }
    if (folder[0] == '\0') {
        return ks_fail(error, KS_BAD_INPUT, "the name of the run's folder is empty. Give one");
    }
    if (!ks_path_join(lock->path, folder, ".knitsim-lock", error) || !make_folder(lock, error)) {
        return false;
    }
    char holder[128] = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (lock->descriptor < 0) {
            return ks_fail_io(error, "write to", folder, errno);
        }
        lock->held = try_to_lock(lock);
        if (lock->held) {
            name_holder(lock->descriptor);
            return true;
        }
        ssize_t length = read(lock->descriptor, holder, sizeof holder - 1);
        holder[length > 0 ? length : 0] = '\0';
        close(lock->descriptor);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    return ks_fail(
        error, KS_BAD_INPUT,
        "%s is locked: another run is writing to it (%s). Wait for that run, stop it, or "
        "use another folder",
        folder, holder[0] != '\0' ? holder : "unnamed");
}

void ks_folder_lock_lend(const ks_folder_lock *lock) {
    lent = lock;
}

void ks_folder_lock_release(ks_folder_lock *lock) {
    lent = lent == lock ? NULL : lent;
    if (lock->held) {
        (void)unlink(lock->path);
        close(lock->descriptor);
    }
    if (lock->made_folder) {
        (void)rmdir(lock->folder);
    }
    lock->held = lock->made_folder = false;
}
