#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/path.h"

enum { MOST_BUFFERED_BYTES = 1 << 20, READ_BYTES = 1 << 16 };

/* Not /tmp, which is often kept in memory. */
static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : "/var/tmp";
}

static int create_nameless_file(void)
{
    AUTO_FREE char *path = path_join(temporary_folder(), "pexplore-XXXXXX");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

static struct error *write_to_file(const struct spool *spool, struct slice bytes)
{
    return error_context(descriptor_write(spool->descriptor, bytes),
                         "no room for it in %s (TMPDIR names another folder)", temporary_folder());
}

struct error *spool_add(struct spool *spool, struct slice bytes)
{
    spool->size += bytes.size;
    if (spool->size > MOST_BUFFERED_BYTES && !spool->has_tried_file) {
        spool->has_tried_file = true;
        spool->descriptor = create_nameless_file();
    }
    /* Where no file can be made, as in a read-only container, it all stays in memory. */
    if (spool->descriptor < 0) {
        buffer_add(&spool->pending, bytes);
        return NULL;
    }
    TRY(write_to_file(spool, buffer_slice(&spool->pending)));
    buffer_deinit(&spool->pending);
    return write_to_file(spool, bytes);
}

struct error *spool_finish(struct spool *spool, struct contents *contents)
{
    if (spool->descriptor < 0) {
        *contents = contents_from_buffer(&spool->pending);
        return NULL;
    }
    lseek(spool->descriptor, 0, SEEK_SET);
    return contents_read(spool->descriptor, contents);
}

void spool_deinit(struct spool *spool)
{
    buffer_deinit(&spool->pending);
    descriptor_close(&spool->descriptor);
}

struct error *spool_read_all(int descriptor, struct progress *progress, struct contents *contents)
{
    CLEANUP(spool_deinit) struct spool spool = SPOOL_EMPTY;
    AUTO_FREE char *block = allocate(READ_BYTES, 1);
    for (ssize_t got = -1; got != 0;) {
        TRY(interrupt_wait_for_input(descriptor));
        got = read(descriptor, block, READ_BYTES);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return error_from_errno(ERROR_INPUT, "cannot read");
        TRY(spool_add(&spool, (struct slice){block, (size_t)MAX(got, 0)}));
        if (spool.size > LIMIT_PIPED_BYTES)
            return error_create(ERROR_INPUT,
                                "the pipe carries more than the limit of %" PRIu64 " GiB",
                                LIMIT_PIPED_BYTES >> 30);
        /* Until then the writer may be using the terminal, as `perf record` does. */
        if (spool.has_tried_file)
            progress_count_bytes(progress, spool.size);
    }
    return spool_finish(&spool, contents);
}
