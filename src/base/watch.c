#include "base/watch.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/id_table.h"
#include "base/interrupt.h"
#include "base/memory.h"

enum { FINGERPRINT_BYTES = 4096 };

struct watch {
    LIST_ENTRY(watch) link;
    char *name;
    struct slice bytes;
    uint64_t fingerprint;
    atomic_bool has_changed;
    bool is_reported;
};

/* Global, because a signal handler takes no context. The handler can safely take the lock: SIGBUS
 * comes from the thread's own read of a mapping, and no code reads one while it holds the lock. */
static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, watch) all;
    char *ended_change; /* the name of a changed file that is no longer mapped, or NULL */
    bool has_faulted;
} watches = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool replace_with_zeros(struct watch *watch, size_t offset)
{
    struct slice lost = slice_skip(watch->bytes, offset - offset % (size_t)getpagesize());
    watch->has_changed = watches.has_faulted = true;
    interrupt_request();
    return mmap((void *)lost.data, lost.size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0) != MAP_FAILED;
}

static void handle_fault(int signal_number, siginfo_t *fault, UNUSED void *context)
{
    bool is_mended = false;
    if (fault->si_code == BUS_ADRERR) {
        pthread_mutex_lock(&watches.lock);
        for (struct watch *watch = LIST_FIRST(&watches.all); watch;
             watch = LIST_NEXT(watch, link)) {
            size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)watch->bytes.data;
            is_mended |= offset < watch->bytes.size && replace_with_zeros(watch, offset);
        }
        pthread_mutex_unlock(&watches.lock);
    }
    if (!is_mended) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void watch_catch_faults(void)
{
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

/* A hash of the first and last bytes of the mapping. Unlike the file's time and size, these stay
 * the same when the file is touched or appended to. */
static uint64_t fingerprint_of(struct slice bytes)
{
    struct slice head = slice_head(bytes, FINGERPRINT_BYTES);
    struct slice tail = slice_skip(bytes, bytes.size - head.size);
    return XXH3_64bits(head.data, head.size) + XXH3_64bits(tail.data, tail.size);
}

struct watch *watch_begin(const char *name, struct slice bytes)
{
    struct watch *watch = NEW(struct watch);
    watch->name = string_copy(name);
    watch->bytes = bytes;
    pthread_mutex_lock(&watches.lock);
    LIST_INSERT_HEAD(&watches.all, watch, link);
    pthread_mutex_unlock(&watches.lock);
    watch->fingerprint = fingerprint_of(bytes);
    return watch;
}

bool watch_has_changed(struct watch *watch)
{
    if (watch && !watch->has_changed && fingerprint_of(watch->bytes) != watch->fingerprint)
        watch->has_changed = true;
    return watch && watch->has_changed;
}

void watch_end(struct watch *watch)
{
    if (!watch)
        return;
    bool is_news = watch_has_changed(watch) && !watch->is_reported;
    pthread_mutex_lock(&watches.lock);
    LIST_REMOVE(watch, link);
    if (is_news && !watches.ended_change)
        watches.ended_change = string_copy(watch->name);
    pthread_mutex_unlock(&watches.lock);
    free(watch->name);
    free(watch);
}

struct error *watch_take_change(void)
{
    AUTO_FREE char *ended = watches.ended_change;
    const char *name = ended;
    for (struct watch *watch = LIST_FIRST(&watches.all); watch; watch = LIST_NEXT(watch, link)) {
        if (watch_has_changed(watch) && !watch->is_reported)
            name = watch->name;
        watch->is_reported = watch->has_changed;
    }
    if (watches.has_faulted)
        interrupt_clear();
    watches.has_faulted = false;
    watches.ended_change = NULL;
    return name ? error_create(ERROR_INPUT, "%s: it shrank or changed while it was in use", name)
                : NULL;
}
