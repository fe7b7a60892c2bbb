#include "render/summary.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/path.h"

static const char *const frame_filter_names[FRAME_FILTER_COUNT] = {
    "focus", "ignore", "hide", "show", "show_from", "prune_from",
};

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *inline_mark(const struct cost *cost)
{
    if (!cost->is_ever_inlined)
        return "";
    return cost->is_ever_called ? " (partial-inline)" : " (inline)";
}

char *describe_subject(const struct view *view)
{
    const struct input *first = view->measure.sources.items[0].input;
    const char *program = places_module_name(view->frames->places, first->main_module);
    return string_format("%s%s%s%s", program, program[0] ? ", from " : "",
                         path_base_name(first->name),
                         view->measure.sources.count > 1 ? " and others" : "");
}

char *describe_total(const struct measure *measure, const struct amounts *amounts)
{
    struct buffer text = {0};
    struct amount_text total = amount_text(amounts, measure->total);
    int64_t count = measure->is_exact ? 0 : measure->count;
    bool is_time = amounts->unit && amounts->unit->dimension == DIMENSION_TIME;
    bool is_count = !amounts->unit && count == measure->total / measure->scale;
    const char *type = measure->type;
    if (is_time && count && measure->period && measure->total / count == measure->period) {
        struct amounts plain = {.unit = amounts->unit, .divisor = amounts->divisor};
        buffer_format(&text, "%" PRId64 " sample%s x %s = %s", count, plural((uint64_t)count),
                      amount_text(&plain, measure->period).text, total.text);
        if (!strings_equal(type, "cpu"))
            buffer_format(&text, " of %s", type);
        return buffer_release(&text);
    }
    if (strings_equal(measure->type, "count"))
        buffer_format(&text, "%s, in the file's own counts", total.text);
    else
        buffer_format(&text, "%s %s%s", total.text, amounts->unit ? "of " : "", type);
    if (count && !is_count)
        buffer_format(&text, ", from %" PRId64 " sample%s", count, plural((uint64_t)count));
    return buffer_release(&text);
}

static char *describe_comparison(const struct view *view, const struct amounts *amounts)
{
    int64_t totals[2] = {0};
    for (size_t i = 0; i < view->measure.sources.count; i++) {
        const struct measure_source *source = &view->measure.sources.items[i];
        vector_foreach (value, source->values)
            totals[i >= view->first_base_source] += *value * source->factor;
    }
    struct buffer text = {0};
    bool is_subtracted = view->selection.base.count > 0;
    buffer_format(&text, "Total: %s %s%s",
                  (is_subtracted ? amount_text : change_text)(amounts, totals[false]).text,
                  amounts->unit ? "of " : "", view->measure.type);
    if (is_subtracted)
        buffer_format(&text, ", less a base of %s", amount_text(amounts, totals[true]).text);
    else
        buffer_add_text(&text, " against its base");
    if (view->normalizing_factor != 1)
        buffer_format(&text, "; normalized by %.4g", view->normalizing_factor);
    buffer_format(&text, "; 100%% is %s", amount_text(amounts, view->total).text);
    return buffer_release(&text);
}

static char *describe_whole(const struct view *view, const struct amounts *amounts)
{
    if (view->has_base)
        return describe_comparison(view, amounts);
    AUTO_FREE char *total = describe_total(&view->measure, amounts);
    struct buffer text = {0};
    buffer_format(&text, "Total: %s", total);
    if (view->measure.sources.count > 1)
        buffer_format(&text, ", in %zu profiles", view->measure.sources.count);
    if (view->settings.mean)
        buffer_format(&text, "; values are means, of %s overall",
                      amount_text(amounts, view->total).text);
    return buffer_release(&text);
}

static void add_setting(struct buffer *text, const char *name, const char *value)
{
    if (value[0])
        buffer_format(text, "%s=%s ", name, value);
}

char *describe_filters(const struct view *view, const struct amounts *amounts)
{
    const struct filters *filters = &view->settings.filters;
    struct buffer text = {0};
    buffer_add_text(&text, "Filters: ");
    for (enum frame_filter filter = 0; filter < FRAME_FILTER_COUNT; filter++)
        add_setting(&text, frame_filter_names[filter], filters->frames[filter]);
    add_setting(&text, "tagfocus", filters->tag_focus);
    add_setting(&text, "tagignore", filters->tag_ignore);
    int64_t kept = 0;
    vector_foreach (value, &view->values)
        kept += *value;
    if (!view->settings.mean)
        buffer_format(&text, "(leaving %s, %s) ", amount_text(amounts, kept).text,
                      percent_text(amounts, kept).text);
    buffer_resize(&text, text.size - 1);
    return buffer_release(&text);
}

/* In raw samples. */
struct stack_notes {
    int64_t repaired;
    int64_t not_unwound;
};

static struct stack_notes count_stack_notes(const struct view *view)
{
    struct stack_notes notes = {0};
    for (size_t i = 0; i < view->samples.count; i++) {
        const struct view_sample *sample = &view->samples.items[i];
        notes.repaired += sample->is_repaired ? view->counts.items[i] : 0;
        notes.not_unwound += sample->fault == FAULT_CANNOT_UNWIND ? view->counts.items[i] : 0;
    }
    return notes;
}

static void note_arcs(const struct view *view, enum cum_source cum_source, string_vector *lines)
{
    if (cum_source == CUM_OF_RECORDED_CALLS)
        vector_push(lines, string_copy("No stacks: cum is the cost recorded under each call"));
    else if (cum_source >= CUM_ESTIMATED && !filters_are_active(&view->settings.filters))
        vector_push(lines,
                    string_copy("No stacks: cum is an estimate, shared out along call arcs"));
    else if (cum_source == CUM_ESTIMATED)
        vector_push(lines, string_format("No stacks: what the filters leave is an estimate%s",
                                         view->counts_calls ? "; calls are of the whole run" : ""));
    if (cum_source == CUM_ESTIMATED_BY_CYCLES)
        vector_push(lines,
                    string_copy("In a cycle, cum leaves out the calls to its other members"));
}

void summarize_view(const struct view *view, const struct amounts *amounts,
                    enum cum_source cum_source, string_vector *lines)
{
    vector_push(lines, describe_whole(view, amounts));
    if (filters_are_active(&view->settings.filters))
        vector_push(lines, describe_filters(view, amounts));
    note_arcs(view, cum_source, lines);
    struct stack_notes notes = count_stack_notes(view);
    if (notes.repaired)
        vector_push(lines,
                    string_format("Repaired: a skipped caller was put back in %" PRId64 " sample%s",
                                  notes.repaired, plural((uint64_t)notes.repaired)));
    if (notes.not_unwound)
        vector_push(lines, string_format("Not unwound: %" PRId64 " sample%s show only the leaf, as "
                                         "copied stacks are unwound only for x86-64",
                                         notes.not_unwound, plural((uint64_t)notes.not_unwound)));
}

void output_summary(struct output *output, const struct view *view, const struct amounts *amounts,
                    enum cum_source cum_source)
{
    CLEANUP(string_vector_deinit) string_vector lines = {0};
    summarize_view(view, amounts, cum_source, &lines);
    vector_foreach (line, &lines)
        output_line(output, STYLE_PLAIN, "%s", *line);
}

void put_summary(json_t *report, const struct view *view, const struct amounts *amounts)
{
    put_text(report, "sample_type", view->measure.type);
    put_text(report, "unit", view->measure.unit);
    put_amount(report, "total", amounts, view->total);
    put_boolean(report, "estimated", view->has_arcs);
    put_integer(report, "repaired_samples", count_stack_notes(view).repaired);
}
