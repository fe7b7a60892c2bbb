#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"

struct error *descriptor_write(int descriptor, struct slice bytes)
{
    while (bytes.size) {
        TRY(interrupt_check());
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return error_from_errno(ERROR_FAILED, "cannot write");
        bytes = slice_skip(bytes, (size_t)MAX(written, 0));
    }
    return NULL;
}

static struct error *write_and_rename(const char *path, const struct stat *old, struct slice bytes)
{
    unsigned unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0 || (old && access(path, W_OK) != 0))
        return error_from_errno(ERROR_FAILED, "cannot write");
    AUTO_FREE char *directory = path_directory(path);
    AUTO_FREE char *draft = string_format("%s/.pexplore-%08x", directory, unique);
    mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE;
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return error_from_errno(ERROR_FAILED, "cannot create");
    if (old)
        fchmod(descriptor, mode);

    struct error *error = descriptor_write(descriptor, bytes);
    if (close(descriptor) != 0 && !error)
        error = error_from_errno(ERROR_FAILED, "cannot write");
    if (!error && rename(draft, path) != 0)
        error = error_from_errno(ERROR_FAILED, "cannot replace");
    if (error)
        unlink(draft);
    return error;
}

struct error *file_replace(const char *path, struct slice bytes)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return file_append(path, bytes);
    AUTO_FREE char *target = realpath(path, NULL);
    return error_context(write_and_rename(target ? target : path, exists ? &old : NULL, bytes),
                         "%s", path);
}

struct error *file_append(const char *path, struct slice bytes)
{
    CLEANUP(descriptor_close)
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    struct stat before;
    if (descriptor < 0 || fstat(descriptor, &before) != 0)
        return error_from_errno(ERROR_FAILED, "%s", path);
    struct error *error = descriptor_write(descriptor, bytes);
    if (error && S_ISREG(before.st_mode) && ftruncate(descriptor, before.st_size) != 0)
        error = error_context(error, "left half written");
    return error_context(error, "%s", path);
}
