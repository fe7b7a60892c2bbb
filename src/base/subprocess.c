#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/output_file.h"

static struct error *start(const struct subprocess *program, int input, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

    /* We ignore these signals, and a child would inherit that. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    const char *name = program->arguments[0];
    int failure = posix_spawnp(child, name, &actions, &attributes,
                               (char *const *)program->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure == ENOENT && program->package)
        return error_create(ERROR_FAILED, "%s is not installed; it is in the package %s", name,
                            program->package);
    errno = failure;
    return failure ? error_from_errno(ERROR_FAILED, "cannot run %s", name) : NULL;
}

static struct error *await(pid_t child, const char *name)
{
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return error_from_errno(ERROR_FAILED, "cannot wait for %s", name);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return NULL;
    TRY(interrupt_check());
    if (WIFSIGNALED(status))
        return error_create(WTERMSIG(status) == SIGPIPE ? ERROR_CLOSED_PIPE : ERROR_FAILED,
                            "%s was ended by signal %d", name, WTERMSIG(status));
    return error_create(ERROR_FAILED, "%s exited with status %d", name, WEXITSTATUS(status));
}

/* Starts the child with a pipe as its standard output, and gives the end to read from. */
static struct error *start_with_pipe(const struct subprocess *program, int input, int *output,
                                     pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno(ERROR_FAILED, "cannot run %s", program->arguments[0]);
    CLEANUP(descriptor_close) int write_end = ends[1];
    *output = ends[0];
    return start(program, input, write_end, child);
}

static struct error *run_and_collect(const struct subprocess *program, int input, const char *name)
{
    pid_t child = 0;
    CLEANUP(descriptor_close) int output = -1;
    CLEANUP(contents_deinit) struct contents printed = {0};
    TRY(start_with_pipe(program, input, &output, &child));
    struct error *error = contents_read(output, &printed);
    /* Ctrl-C may have come before the child started, or have been sent to this process alone. */
    if (error)
        kill(child, SIGTERM);
    buffer_add(program->output, printed.bytes);
    return error_first(error, await(child, name));
}

static struct error *run_as(const struct subprocess *program, const char *name)
{
    /* The input is a file in memory and not a pipe, so that writing it cannot block. */
    CLEANUP(descriptor_close) int input = memfd_create("input", MFD_CLOEXEC);
    if (input < 0)
        return error_from_errno(ERROR_FAILED, "cannot run %s", name);
    TRY(descriptor_write(input, program->input));
    lseek(input, 0, SEEK_SET);
    if (program->output)
        return run_and_collect(program, input, name);
    pid_t child = 0;
    TRY(start(program, input, -1, &child));
    return await(child, name);
}

struct error *subprocess_run(const struct subprocess *program)
{
    return run_as(program, program->arguments[0]);
}

struct error *subprocess_pipe_to_shell(const char *command, struct slice input)
{
    const char *const arguments[] = {"/bin/sh", "-c", command, NULL};
    return run_as(&(struct subprocess){.arguments = arguments, .input = input}, command);
}
