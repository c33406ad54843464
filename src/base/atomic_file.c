#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *remedy_for(int number) {
    switch (number) {
    case ENOSPC:
    case EDQUOT:
        return "Free some space, or use another disk";
    case EFBIG:
        return "Raise the limit on file size (ulimit -f), or use another disk";
    case EACCES:
    case EPERM:
    case EROFS:
        return "Check the permissions, or use another folder";
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case EEXIST:
    case ENAMETOOLONG:
        return "Check the path";
    default:
        return "Check whether the disk is full or failing";
    }
}

void ks_error_set_io(ks_error *error, const char *action, const char *path, int number) {
    ks_error_set(error, KS_IO_FAILURE, "cannot %s %s: %s. %s", action, path,
                 strerror(number != 0 ? number : EIO), remedy_for(number));
}

static bool concatenate(char path[KS_PATH_SIZE], const char *start, const char *middle,
                        const char *end, ks_error *error) {
    if (snprintf(path, KS_PATH_SIZE, "%s%s%s", start, middle, end) >= KS_PATH_SIZE) {
        return ks_fail(error, KS_BAD_INPUT, "the path %.80s... is too long. Use a shorter one",
                       start);
    }
    return true;
}

bool ks_path_join(char path[KS_PATH_SIZE], const char *folder, const char *name, ks_error *error) {
    size_t length = strlen(folder);
    return concatenate(path, folder, length > 0 && folder[length - 1] != '/' ? "/" : "", name,
                       error);
}

bool ks_path_partial(char partial[KS_PATH_SIZE], const char *path, ks_error *error) {
    return concatenate(partial, path, "", KS_PARTIAL_SUFFIX, error);
}

const char *ks_path_split(char folder[KS_PATH_SIZE], const char *path) {
    const char *slash = strrchr(path, '/');
    if (slash == NULL) {
        (void)snprintf(folder, KS_PATH_SIZE, ".");
        return path;
    }
    (void)snprintf(folder, KS_PATH_SIZE, "%.*s", (int)(slash - path) + 1, path);
    return slash + 1;
}

bool ks_is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool ks_have_same_bytes(const char *one, const char *other) {
    FILE *a = fopen(one, "rb");
    FILE *b = a != NULL ? fopen(other, "rb") : NULL;
    bool same = b != NULL;
    for (int byte = 0; same && byte != EOF;) {
        byte = getc(a);
        same = byte == getc(b) && !ferror(a) && !ferror(b);
    }
    if (a != NULL) {
        (void)fclose(a);
    }
    if (b != NULL) {
        (void)fclose(b);
    }
    return same;
}

bool ks_path_sync(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = descriptor >= 0 && fsync(descriptor) == 0;
    return descriptor >= 0 && close(descriptor) == 0 && ok;
}

bool ks_path_publish(const char *partial, const char *path, bool synced, ks_error *error) {
    if (rename(partial, path) != 0) {
        return ks_fail_io(error, "write", path, errno);
    }
    if (synced) {
        char folder[KS_PATH_SIZE];
        (void)ks_path_split(folder, path);
        (void)ks_path_sync(folder); /* some file systems cannot sync a folder */
    }
    return true;
}

bool ks_atomic_open(ks_atomic_file *file, const char *path, ks_error *error) {
    file->stream = NULL;
    file->unsynced = false;
    if (!ks_path_partial(file->partial, path, error)) {
        return false;
    }
    memcpy(file->path, path, strlen(path) + 1);
    (void)unlink(file->partial); /* it may be a link to some other file */
    file->stream = fopen(file->partial, "wb");
    return file->stream != NULL || ks_fail_io(error, "write", path, errno);
}

bool ks_atomic_open_in(ks_atomic_file *file, const char *folder, const char *name,
                       ks_error *error) {
    char path[KS_PATH_SIZE];
    return ks_path_join(path, folder, name, error) && ks_atomic_open(file, path, error);
}

bool ks_atomic_commit(ks_atomic_file *file, ks_error *error) {
    bool ok = (fflush(file->stream) == 0 && !ferror(file->stream) &&
               (file->unsynced || fsync(fileno(file->stream)) == 0)) ||
              ks_fail_io(error, "write", file->path, errno);
    if (fclose(file->stream) != 0 && ok) {
        ok = ks_fail_io(error, "write", file->path, errno);
    }
    file->stream = NULL;
    ok = ok && ks_path_publish(file->partial, file->path, !file->unsynced, error);
    if (!ok) {
        (void)unlink(file->partial);
    }
    return ok;
}

void ks_atomic_discard(ks_atomic_file *file) {
    (void)fclose(file->stream);
    file->stream = NULL;
    (void)unlink(file->partial);
}
