#include "shell/arguments.h"

#include <glob.h>

#include "analysis/view/pattern.h"
#include "base/path.h"

enum { MOST_WORDS_IN_NAME = 16 };

struct word_reader {
    struct request *request;
    const struct word *next;
    const struct word *end;
    struct buffer focus;
    struct buffer ignore;
};

static struct error *usage_error(const struct command *command, const char *problem)
{
    return error_create(ERROR_FAILED, "%s; usage: %s %s", problem, command->name, command->usage);
}

/* Takes one word, or as many as make up a pasted name such as `operator new`. */
static struct error *take_name(struct word_reader *reader, const char *first, struct buffer *names)
{
    struct request *request = reader->request;
    AUTO_BUFFER struct buffer joined = {0};
    buffer_add_text(&joined, first);
    size_t best_size = joined.size;
    const struct word *word = reader->next;
    const struct word *last = word + MIN((size_t)(reader->end - word), MOST_WORDS_IN_NAME);
    bool may_join = !word[-1].is_quoted && request->command->arguments != TAKES_LABEL_FILTERS;
    for (; may_join && word < last && !word->is_quoted; word++) {
        struct frames *frames = NULL;
        TRY(resolution_frames(session_resolution(request->session, &request->options),
                              FRAMES_WITH_INLINES, &frames));
        buffer_add_item(&joined, " ", word->text);
        if (is_function_name(frames, buffer_text(&joined))) {
            best_size = joined.size;
            reader->next = word + 1;
        }
    }
    buffer_resize(&joined, best_size);
    buffer_add_item(names, "|", buffer_text(&joined));
    return NULL;
}

static struct error *set_for_request(struct request *request, enum option_id id, const char *value)
{
    return option_set(&request->options, &request->session->strings, &option_table[id], value);
}

static const struct option *option_assigned_by(const struct word *word)
{
    const char *equals = word->is_quoted ? NULL : strchr(word->text, '=');
    AUTO_FREE char *name = equals ? slice_copy(slice_between(word->text, equals)) : NULL;
    return name ? option_find(name) : NULL;
}

static struct error *take_word(struct word_reader *reader)
{
    struct request *request = reader->request;
    const struct command *command = request->command;
    const struct word *word = reader->next++;
    const struct option *option = option_assigned_by(word);
    if (option)
        return set_for_request(request, (enum option_id)(option - option_table),
                               word->text + strlen(option->name) + 1);
    if (command->arguments == TAKES_OPTIONS)
        return usage_error(command, "only option=value may follow");
    if (word->is_quoted)
        return take_name(reader, word->text, &reader->focus);

    uint64_t count;
    const char *flag = word->text + string_starts_with(word->text, "--");
    if (slice_to_decimal(slice_of(word->text), &count))
        return set_for_request(request, OPTION_nodecount, word->text);
    if (strings_equal(flag, "-cum") || strings_equal(flag, "-flat"))
        return set_for_request(request, OPTION_sort, flag + 1);
    if (command->switch_name && strings_equal(flag, command->switch_name)) {
        request->has_switch = true;
        return NULL;
    }
    bool is_negated = word->text[0] == '-' && word->text[1];
    return take_name(reader, word->text + is_negated,
                     is_negated ? &reader->ignore : &reader->focus);
}

static void word_reader_deinit(struct word_reader *reader)
{
    buffer_deinit(&reader->focus);
    buffer_deinit(&reader->ignore);
}

static struct error *take_filters(struct request *request, const struct word *words, size_t count)
{
    if (request->command->arguments == TAKES_PATTERN && count == 0)
        return usage_error(request->command, "a pattern is missing");
    if (count == 0)
        return NULL;
    CLEANUP(word_reader_deinit) struct word_reader reader = {request, words, words + count};
    if (request->command->arguments == TAKES_PATTERN) {
        /* As in pprof, all that matches is shown, unless a count follows. */
        option_reset(&request->options, &option_table[OPTION_nodecount]);
        AUTO_BUFFER struct buffer pattern = {0};
        TRY(take_name(&reader, reader.next++->text, &pattern));
        request->pattern = buffer_release(&pattern);
    }
    while (reader.next < reader.end)
        TRY(take_word(&reader));
    bool is_labels = request->command->arguments == TAKES_LABEL_FILTERS;
    if (reader.focus.size)
        TRY(set_for_request(request, is_labels ? OPTION_tagfocus : OPTION_focus,
                            buffer_text(&reader.focus)));
    if (reader.ignore.size)
        TRY(set_for_request(request, is_labels ? OPTION_tagignore : OPTION_ignore,
                            buffer_text(&reader.ignore)));
    return NULL;
}

/* Wildcards work as in a shell. What matches no file, such as a URL, stays as it is. */
static void add_files(struct request *request, const struct word *word)
{
    glob_t found = {0};
    if (word->is_quoted || glob(word->text, GLOB_TILDE, NULL, &found) != 0)
        vector_push(&request->words, path_expand_home(word->text));
    for (size_t i = 0; i < found.gl_pathc; i++)
        vector_push(&request->words, string_copy(found.gl_pathv[i]));
    globfree(&found);
}

struct error *request_take_words(struct request *request, const struct word *words, size_t count)
{
    const struct command *command = request->command;
    switch (command->arguments) {
    case TAKES_NOTHING:
        return count ? error_create(ERROR_FAILED, "%s takes no arguments", command->name) : NULL;
    case TAKES_WORDS:
    case TAKES_FILES:
        for (size_t i = 0; i < count; i++) {
            if (command->arguments == TAKES_FILES)
                add_files(request, &words[i]);
            else
                vector_push(&request->words, string_copy(words[i].text));
        }
        return count || command->usage[0] == '[' ? NULL
                                                 : usage_error(command, "an argument is missing");
    default:
        return take_filters(request, words, count);
    }
}
