#include <inttypes.h>

#include "analysis/stack_sums.h"
#include "render/text.h"
#include "shell/scene.h"

/* The format has no escapes, so whatever it would take for its own is spelt out. */
static struct slice spell_frame(struct arena *storage, const char *name)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer spelt = {0};
    text_add_printable(&printable, slice_of(name));
    for (size_t i = 0; i < printable.size; i++) {
        char byte = printable.data[i];
        bool is_at_edge = i == 0 || i + 1 == printable.size;
        bool precedes_number =
            byte == ' ' && i + 1 + strspn(printable.data + i + 1, "0123456789.") == printable.size;
        if (byte == ';' || (i == 0 && byte == '#') || (is_at_edge && byte == ' ') ||
            precedes_number)
            buffer_format(&spelt, "\\x%02x", byte);
        else
            buffer_add_byte(&spelt, byte);
    }
    return (struct slice){arena_copy(storage, buffer_slice(&spelt)), spelt.size};
}

static void write_value(struct output *output, int64_t value, int64_t scale)
{
    if (value % scale == 0) {
        output_format(output, " %" PRId64, value / scale);
        return;
    }
    output_format(output, " %.9Lf", (long double)value / scale);
    while (slice_ends_with(buffer_slice(&output->text), "0"))
        buffer_resize(&output->text, output->text.size - 1);
}

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(stack_sums_deinit) struct stack_sums stacks = {0};
    TRY(scene_init_for_export(&scene, request));
    TRY(stack_sums_init(&stacks, &scene.view, false));

    const struct view *view = &scene.view;
    struct output *output = &request->output;
    CLEANUP(arena_deinit) struct arena storage = {0};
    AUTO_FREE struct slice *names = NEW_ARRAY(struct slice, view->nodes.count);
    vector_foreach (sum, &stacks.sums) {
        struct id_list nodes = blob_pool_ids(&stacks.stacks, sum->stack);
        if (nodes.count == 0)
            buffer_add_text(&output->text, "[unknown]");
        for (size_t i = nodes.count; i-- > 0;) {
            struct slice *name = &names[nodes.items[i]];
            if (!name->data)
                *name = spell_frame(&storage, view->nodes.items[nodes.items[i]].name);
            buffer_add(&output->text, *name);
            if (i)
                buffer_add_byte(&output->text, ';');
        }
        if (view->has_base)
            write_value(output, -sum->base_value, view->measure.scale);
        write_value(output, sum->value - sum->base_value, view->measure.scale);
        buffer_add_byte(&output->text, '\n');
        TRY(output_flush(output));
    }
    return NULL;
}

const struct command folded_command = {
    .name = "folded",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export as folded stacks",
    .details =
        "One line for each stack, for flame-graph tools, with its value in the profile's unit; "
        "set sample_index=samples for counts. Against a base there are two values, before and "
        "after.",
    .examples = {"folded > stacks.txt", "folded sample_index=samples | head"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .run = run,
};
