#include "analysis/stack_sums.h"
#include "analysis/view/labels.h"
#include "shell/scene.h"

enum { STACKS_AT_PROMPT = 20 };

static int compare_heaviest_first(const void *first, const void *second)
{
    const struct stack_sum *a = first;
    const struct stack_sum *b = second;
    int result = COMPARE(llabs(b->value), llabs(a->value));
    if (!result)
        result = COMPARE(a->stack, b->stack);
    return result ? result : COMPARE(a->labels, b->labels);
}

static void put_trace(json_t *entry, const struct scene *scene, const struct stack_sum *sum,
                      struct id_list nodes)
{
    const struct view *view = &scene->view;
    put_amount(entry, "value", &scene->amounts, sum->value);
    json_t *frames = put_array(entry, "frames");
    for (size_t i = 0; i < nodes.count; i++)
        json_array_append_new(frames, json_text(view->nodes.items[nodes.items[i]].name));
    json_t *list = put_array(entry, "labels");
    struct labels labels = recording_labels(view->recording, sum->labels);
    for (size_t i = 0; i < labels.count; i++) {
        if (view_shows_label(view, &labels.items[i]))
            put_label(append_object(list), view->recording, &labels.items[i]);
    }
}

static void write_trace(struct output *output, const struct scene *scene,
                        const struct stack_sum *sum, struct id_list nodes)
{
    const struct view *view = &scene->view;
    AUTO_BUFFER struct buffer text = {0};
    struct labels labels = recording_labels(view->recording, sum->labels);
    for (size_t i = 0; i < labels.count; i++) {
        if (view_shows_label(view, &labels.items[i]))
            label_write_pair(view->recording, &labels.items[i], &text);
    }
    output_format(output, "\n");
    output_line(output, STYLE_HEADING, "%s (%s)%s", amount_text(&scene->amounts, sum->value).text,
                percent_text(&scene->amounts, sum->value).text, buffer_text(&text));
    for (size_t i = 0; i < nodes.count; i++) {
        buffer_add_text(&output->text, "    ");
        output_styled(output, STYLE_PLAIN, view->nodes.items[nodes.items[i]].name);
        buffer_add_byte(&output->text, '\n');
    }
}

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(stack_sums_deinit) struct stack_sums stacks = {0};
    request->options.mean = false;
    TRY(scene_init(&scene, request, VIEW_STACKS));
    TRY(stack_sums_init(&stacks, &scene.view, true));
    vector_sort(&stacks.sums, compare_heaviest_first);
    while (stacks.sums.count && vector_last(&stacks.sums).value == 0)
        stacks.sums.count--;
    size_t shown = MIN(stacks.sums.count, request_screenful(request, STACKS_AT_PROMPT));

    json_t *report = scene_begin_report(&scene, request, view_cum_source(&scene.view));
    json_t *list = report ? put_array(report, "traces") : NULL;
    if (!report && shown < stacks.sums.count)
        output_line(&request->output, STYLE_PLAIN, "Showing %zu of %zu stacks", shown,
                    stacks.sums.count);
    for (size_t i = 0; i < shown; i++) {
        const struct stack_sum *sum = &stacks.sums.items[i];
        struct id_list nodes = blob_pool_ids(&stacks.stacks, sum->stack);
        if (report)
            put_trace(append_object(list), &scene, sum, nodes);
        else
            write_trace(&request->output, &scene, sum, nodes);
        TRY(output_flush(&request->output));
    }
    return NULL;
}

const struct command traces_command = {
    .name = "traces",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "the heaviest stacks",
    .details =
        "Each stack starts with its leaf, and comes with its labels. Prints 20 on the screen "
        "at the prompt, and all of them otherwise.",
    .examples = {"traces", "traces 5 malloc"},
    .arguments = TAKES_FILTERS,
    .run = run,
};
