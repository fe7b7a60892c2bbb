#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool interrupted;

void interrupt_request(void)
{
    interrupted = true;
}

static void note_interrupt(UNUSED int signal_number)
{
    interrupt_request();
}

void interrupt_catch(void)
{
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
}

struct error *interrupt_check(void)
{
    return interrupted ? error_create(ERROR_INTERRUPTED, "interrupted") : NULL;
}
