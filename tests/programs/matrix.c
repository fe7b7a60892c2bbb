/* Inlined calls two deep, a local function and a cold path. With matrix_main.c it is built in
 * every way, and tests/cli/matrix.sh knows its lines. */
#include "self_profile.h"

#define INLINED static inline __attribute__((always_inline))
#define CALLED __attribute__((noinline))

volatile int sink;

INLINED void inner(void)
{
    self_profile_sample(8);
    sink++;
}

INLINED void middle(void)
{
    if (sink >= 0)
        inner();
    self_profile_sample(4);
    sink++;
}

CALLED __attribute__((cold)) void complain(void)
{
    self_profile_sample(16);
    sink++;
}

CALLED static void worker(int rounds)
{
    middle();
    if (sink == rounds)
        complain();
    self_profile_sample(2);
    sink++;
}

CALLED void outer(void)
{
    worker(2);
    self_profile_sample(1);
    sink++;
}

#ifdef WITH_DISCARDED_CODE
/* The linker leaves its debug information at address 0, from where it spans the real code. */
#define TIMES_8(code) code code code code code code code code
void discarded(void)
{
    TIMES_8(TIMES_8(TIMES_8(middle();)))
}
#endif
