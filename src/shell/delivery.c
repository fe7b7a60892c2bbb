#include "shell/delivery.h"

#include <unistd.h>

#include "base/path.h"
#include "base/subprocess.h"
#include "shell/terminal.h"

static struct error *refuse_to_replace(const char *path)
{
    return error_create(ERROR_FAILED, "%s is one of the inputs, and will not be written to", path);
}

static bool is_part_of(const struct input *input, const struct stat *status)
{
    bool is_part = input->device == status->st_dev && input->inode == status->st_ino;
    for (size_t i = 0; i < input->part_count; i++) {
        AUTO_FREE char *path = string_format("%s/data.%zu", input->directory, i);
        is_part |= path_names_file(path, status);
    }
    return is_part;
}

/* Whether the file is a profile, or one that gives names to a profile's addresses. */
static bool is_in_use(const struct session *session, const struct stat *status)
{
    const struct recording *recording = session->recording;
    bool is_input = path_names_file(session->options.kallsyms, status);
    vector_foreach (input, &recording->inputs)
        is_input |= is_part_of(*input, status);
    vector_foreach (path, &recording->binaries)
        is_input |= path_names_file(*path, status);
    vector_foreach (path, &recording->perf_maps)
        is_input |= path_names_file(*path, status);
    for (uint32_t id = 0; session->resolution && id < recording->modules.count; id++)
        is_input |= path_names_file(resolution_name_source(session->resolution, id).path, status);
    return is_input || elf_store_has(&session->resolver.binaries.files, status);
}

static bool writes_extension(const struct request *request, const char *extension)
{
    const struct command *command = request->command;
    for (size_t i = 0; i < ARRAY_LENGTH(command->extensions) && command->extensions[i]; i++) {
        if (strcasecmp(extension, command->extensions[i]) == 0)
            return true;
    }
    return strcasecmp(extension, ".json") == 0 && request_wants_json(request) &&
           command->renderer && command->renderer->put_json;
}

/* Fails if the file's name promises a format that the command does not write. */
static struct error *check_extension(const struct request *request, const char *path)
{
    static const char *const formats[] = {".svg",  ".png", ".pdf",  ".jpg", ".jpeg", ".gif",
                                          ".html", ".htm", ".json", ".csv", ".dot",  ".gv",
                                          ".gz",   ".pb",  ".zst",  ".xz",  ".zip"};
    const struct command *command = request->command;
    const char *extension = path_extension(path);
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (strcasecmp(extension, formats[i]) != 0 || writes_extension(request, extension))
            continue;
        AUTO_BUFFER struct buffer advice = {0};
        if (strings_equal(formats[i], ".json") && command->renderer && command->renderer->put_json)
            buffer_add_text(&advice, " unless format=json");
        else if (command->extensions[0])
            buffer_format(&advice, "; it can write %s", command->extensions[0]);
        return error_create(ERROR_FAILED, "%s: `%s` does not write %s files%s", path, command->name,
                            extension, buffer_text(&advice));
    }
    return NULL;
}

static struct error *open_file(struct delivery *delivery, struct request *request, bool appends)
{
    struct stat status;
    if (stat(delivery->path, &status) == 0 && S_ISREG(status.st_mode) &&
        is_in_use(request->session, &status))
        return refuse_to_replace(delivery->path);
    TRY(check_extension(request, delivery->path));
    TRY(output_file_open(&delivery->file, delivery->path, appends));
    request->output.descriptor = delivery->file.descriptor;
    request->output.path = delivery->path;
    return NULL;
}

struct error *delivery_open(struct delivery *delivery, struct request *request,
                            const struct statement *statement)
{
    const struct session *session = request->session;
    const struct command *command = request->command;
    request->output = (struct output){
        .descriptor = -1, .width = terminal_size().columns, .folds = request->options.trim};
    if (statement->redirection == REDIRECT_PIPE) {
        delivery->shell_command = statement->target;
        return NULL;
    }
    if (statement->redirection) {
        delivery->path = path_expand_home(statement->target);
        return open_file(delivery, request, statement->redirection == REDIRECT_APPEND);
    }
    if (session->output_path && !command->works_without_profile) {
        delivery->path = string_copy(session->output_path);
        delivery->uses_session_file = true;
        return open_file(delivery, request, session->has_written_output);
    }
    if (command->file_suffix && isatty(STDOUT_FILENO)) {
        delivery->path = unused_file_name(command->file_suffix);
        delivery->announces_file = true;
        return open_file(delivery, request, false);
    }
    terminal_describe(&request->output);
    request->output.fits_width =
        request->output.is_terminal && request->options.names == NAMES_AUTO;
    /* At the prompt, the text is collected to see whether it needs the pager. */
    if (!request->output.is_terminal || !session->is_interactive)
        request->output.descriptor = STDOUT_FILENO;
    return NULL;
}

struct error *delivery_check_sources(const struct delivery *delivery, const struct report *report)
{
    struct stat target;
    if (!delivery->path || stat(delivery->path, &target) != 0)
        return NULL;
    vector_foreach (path, &report->source_files) {
        if (path_names_file(*path, &target))
            return refuse_to_replace(delivery->path);
    }
    return NULL;
}

struct error *delivery_finish(struct delivery *delivery, struct request *request)
{
    struct output *output = &request->output;
    TRY(output_finish(output));
    if (delivery->shell_command)
        return subprocess_pipe_to_shell(delivery->shell_command, buffer_slice(&output->text));
    if (output->descriptor < 0)
        return terminal_page(buffer_slice(&output->text));
    if (!delivery->path)
        return NULL;

    TRY(output_file_commit(&delivery->file));
    request->session->has_written_output |= delivery->uses_session_file;
    if (delivery->announces_file || request->session->is_interactive)
        note("Wrote %s", delivery->path);
    return NULL;
}

void delivery_deinit(struct delivery *delivery)
{
    output_file_deinit(&delivery->file);
    free(delivery->path);
}
