#include "symbolize/names/time_limit.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"

#ifndef sigev_notify_thread_id /* glibc has it from 2.41 */
#define sigev_notify_thread_id _sigev_un._tid
#endif

struct attempt {
    sigjmp_buf abandoned;
    volatile sig_atomic_t is_running;
};

static void abandon(UNUSED int signal_number, siginfo_t *alarm, UNUSED void *context)
{
    struct attempt *attempt = alarm->si_code == SI_TIMER ? alarm->si_value.sival_ptr : NULL;
    if (attempt && attempt->is_running)
        siglongjmp(attempt->abandoned, 1);
}

static bool run_attempt(struct attempt *attempt, void (*work)(void *context), void *context)
{
    if (sigsetjmp(attempt->abandoned, false))
        return false;
    attempt->is_running = true;
    work(context);
    attempt->is_running = false;
    return true;
}

bool run_with_time_limit(long nanoseconds, void (*work)(void *context), void *context)
{
    struct sigaction action = {.sa_sigaction = abandon, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGVTALRM, &action, NULL);

    struct attempt attempt = {0};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SIGVTALRM,
        .sigev_value.sival_ptr = &attempt,
    };
    event.sigev_notify_thread_id = gettid();
    timer_t timer;
    bool has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
    if (has_timer)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
    bool is_done = run_attempt(&attempt, work, context);
    if (has_timer)
        timer_delete(timer);
    return is_done;
}
