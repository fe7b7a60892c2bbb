/* Stands between a test and pexplore, so that a crash counts even where the shell drops the exit
 * status, as in `$(...)`, a pipe or a terminal.
 *
 * A copy of this file at PATH runs PATH.real, and appends a line to PATH.crashes if that crashes.
 * It needs neither arguments nor variables of its own, so a test can use it just like pexplore: it
 * passes signals on, stops when the program stops, and ends as the program ended. */
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* pexplore exits with 0, 1 or 2. Anything higher comes from a sanitizer or the dynamic loader. */
enum { HIGHEST_STATUS = 2, CANNOT_RUN = 127 };

static char *own_path_with(const char *suffix)
{
    char own[PATH_MAX];
    char *path;
    if (!realpath("/proc/self/exe", own) || asprintf(&path, "%s%s", own, suffix) < 0)
        abort();
    return path;
}

/* Takes the default action of a signal, although all signals are blocked. */
static void imitate(int signal_number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static int await_program(pid_t program, const sigset_t *all)
{
    for (;;) {
        siginfo_t sent;
        int received = sigwaitinfo(all, &sent);
        /* What the terminal sends has reached the program too, which is in our process group. */
        if (received > 0 && received != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(program, received);
        int status;
        if (waitpid(program, &status, WNOHANG | WUNTRACED) != program)
            continue;
        if (!WIFSTOPPED(status))
            return status;
        imitate(WSTOPSIG(status));
    }
}

static bool is_crash(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status) > HIGHEST_STATUS;
    return WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGTERM && WTERMSIG(status) != SIGHUP;
}

static void record_crash(int status, char **arguments)
{
    char *path = own_path_with(".crashes");
    FILE *crashes = fopen(path, "ae");
    free(path);
    if (!crashes)
        abort();
    if (WIFEXITED(status))
        fprintf(crashes, "pexplore crashed (exit status %d):", WEXITSTATUS(status));
    else
        fprintf(crashes, "pexplore crashed (%s):", strsignal(WTERMSIG(status)));
    while (*++arguments)
        fprintf(crashes, " %s", *arguments);
    fputc('\n', crashes);
    fclose(crashes);
}

int main(int count, char **arguments)
{
    (void)count;
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);

    pid_t program = fork();
    if (program == 0) {
        /* SIGKILL is the one signal that cannot be passed on. */
        prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
        sigprocmask(SIG_SETMASK, &usual, NULL);
        char *real = own_path_with(".real");
        execv(real, arguments);
        free(real);
    }
    if (program <= 0) {
        perror("crash_recorder");
        return CANNOT_RUN;
    }
    int status = await_program(program, &all);
    if (is_crash(status))
        record_crash(status, arguments);
    if (WIFSIGNALED(status))
        imitate(WTERMSIG(status));
    return WEXITSTATUS(status);
}
