/* Runs a command, and leaves none of its processes behind, not even a daemon such as tmux's server.
 *
 * Usage: time_limit SECONDS COMMAND...
 *
 * The exit status is the command's, as a shell would give it, or 124 if its time ran out. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMED_OUT = 124, CANNOT_RUN = 127, SIGNALLED = 128 };

/* Returns 0 if there is no child. */
static pid_t any_child(void)
{
    FILE *children = fopen("/proc/thread-self/children", "re");
    if (!children) {
        perror("time_limit: /proc/thread-self/children");
        exit(CANNOT_RUN);
    }
    char line[32] = "";
    pid_t child = fgets(line, sizeof line, children) ? (pid_t)strtol(line, NULL, 10) : 0;
    fclose(children);
    return child;
}

/* A subreaper inherits the children of each process that it kills, so this reaches them all. */
static void kill_descendants(void)
{
    for (pid_t child = any_child(); child; child = any_child()) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
}

static int await_command(pid_t command, const sigset_t *signals, const char *seconds)
{
    for (;;) {
        int received = sigwaitinfo(signals, NULL);
        if (received == SIGALRM) {
            fprintf(stderr, "it did not end within %s s\n", seconds);
            return TIMED_OUT;
        }
        if (received > 0 && received != SIGCHLD)
            return SIGNALLED + received;
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command)
                return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    }
}

int main(int count, char **arguments)
{
    unsigned seconds = count > 2 ? (unsigned)strtoul(arguments[1], NULL, 10) : 0;
    if (seconds == 0) {
        fputs("usage: time_limit SECONDS COMMAND...\n", stderr);
        return CANNOT_RUN;
    }
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGTERM, SIGHUP};
    sigset_t signals, usual;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &usual);
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);

    pid_t command = fork();
    if (command == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        execvp(arguments[2], arguments + 2);
    }
    if (command <= 0) {
        perror(arguments[2]);
        return CANNOT_RUN;
    }
    alarm(seconds);
    int status = await_command(command, &signals, arguments[1]);
    kill_descendants();
    return status;
}
