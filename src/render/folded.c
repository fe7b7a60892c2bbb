/* Folded stacks, as flamegraph.pl and other flame-graph tools read them. */
#include <inttypes.h>

#include "base/rounding.h"
#include "formats/folded_trailer.h"
#include "render/renderer.h"
#include "render/text.h"
#include "report/stacks.h"

/* The format has no escapes, so a byte that a reader would take for syntax is spelt \xNN: a
 * semicolon, a # at the start, a space at either end, and a space before a final number. */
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

/* Samples that differ in weight count as the fewer equal ones that would have the same noise. */
static int64_t count_of(const struct stack_sum *row)
{
    long double value = row->value;
    return row->variance > 0 ? MAX(round_saturated(value * value / row->variance), 1) : 0;
}

static void write_trailer(struct output *output, const struct stacks_report *stacks)
{
    const struct view *view = &stacks->report.view;
    CLEANUP(column_deinit) struct column sums = {.scale = view->measure.scale};
    vector_foreach (row, &stacks->stacks.sums) {
        uint32_t index = (uint32_t)(row - stacks->stacks.sums.items);
        *value_map_place(&sums.values, index) = row->value;
        *value_map_place(&sums.counts, index) = count_of(row);
        sums.total += row->value;
        sums.magnitude += llabs(row->value);
        sums.total_count += view->measure.period || !view->measure.count ? 0 : count_of(row);
    }
    folded_trailer_write(stacks->provenance, &sums, &output->text);
}

static void write_folded(struct output *output, const struct report *report)
{
    const struct stacks_report *stacks = (const struct stacks_report *)report;
    int64_t scale = report->view.measure.scale;
    CLEANUP(arena_deinit) struct arena storage = {0};
    AUTO_FREE struct slice *names = NEW_ARRAY(struct slice, report->view.nodes.count);
    vector_foreach (row, &stacks->stacks.sums) {
        struct id_list nodes = stacks_report_nodes(stacks, row);
        if (nodes.count == 0)
            buffer_add_text(&output->text, "[unknown]");
        for (size_t i = nodes.count; i-- > 0;) {
            struct slice *name = &names[nodes.items[i]];
            if (!name->data)
                *name = spell_frame(&storage, report->nodes[nodes.items[i]]->name);
            buffer_add(&output->text, *name);
            if (i)
                buffer_add_byte(&output->text, ';');
        }
        if (report->summary.has_base)
            write_value(output, -row->base_value, scale);
        write_value(output, row->value - row->base_value, scale);
        buffer_add_byte(&output->text, '\n');
        if (!output_flush(output))
            return;
    }
    if (!report->summary.has_base)
        write_trailer(output, stacks);
}

const struct renderer folded_renderer = {write_folded};
