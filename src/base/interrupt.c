#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/eventfd.h>
#include <unistd.h>

static atomic_bool interrupted;

/* An eventfd that is readable while the flag is set. It is -1 until interrupt_catch runs. */
static int wake_up = -1;

void interrupt_request(void)
{
    int saved_errno = errno;
    interrupted = true;
    eventfd_write(wake_up, 1);
    errno = saved_errno;
}

static void note_interrupt(UNUSED int signal_number)
{
    interrupt_request();
}

void interrupt_catch(void)
{
    /* If a standard stream is closed, the eventfd must not take its number. */
    int created = eventfd(0, EFD_NONBLOCK);
    wake_up = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(created);
    struct sigaction action = {.sa_handler = note_interrupt};
    sigaction(SIGINT, &action, NULL);
}

bool interrupt_pending(void)
{
    return interrupted;
}

void interrupt_clear(void)
{
    interrupted = false;
    eventfd_read(wake_up, &(eventfd_t){0});
}

struct error *interrupt_wait_for_input(int descriptor)
{
    struct pollfd waits[] = {{descriptor, POLLIN}, {wake_up, POLLIN}};
    while (!interrupted && !waits[0].revents) {
        if (poll(waits, ARRAY_LENGTH(waits), -1) < 0 && errno != EINTR)
            return error_from_errno(ERROR_INPUT, "cannot wait for input");
    }
    return interrupt_check();
}

struct error *interrupt_check(void)
{
    return interrupted ? error_create(ERROR_INTERRUPTED, "interrupted") : NULL;
}
