/* Ctrl-C as a flag that long loops poll. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* From now on SIGINT sets the flag, and makes a blocked system call fail with EINTR. */
void interrupt_catch(void);

/* Sets the flag. Safe in a signal handler. */
void interrupt_request(void);

bool interrupt_pending(void);
void interrupt_clear(void);

/* Waits until a read of the descriptor would not block. Fails as soon as the flag is set. A signal
 * interrupts only one thread's system call, but this wait ends in all threads. */
MUST_CHECK struct error *interrupt_wait_for_input(int descriptor);

/* An ERROR_INTERRUPTED while the flag is set. */
MUST_CHECK struct error *interrupt_check(void);
