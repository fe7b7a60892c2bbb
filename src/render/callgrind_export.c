#include "render/callgrind_export.h"

#include <inttypes.h>

#include "analysis/graph/arc_graph.h"
#include "base/brackets.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "render/text.h"

/* As in callgrind, a function that is already on the stack is another one, f'2, so that the costs
 * under its first level count nothing twice. */
struct entry_key {
    uint32_t function; /* twice the node, plus one for a deeper level */
    uint32_t file;     /* a string of the frames */
    uint32_t line;
    uint32_t callee; /* like `function`; NO_ID for the line's own cost */
};

struct entry {
    int64_t value;
    int64_t calls;
};

struct exporter {
    const struct view *view;
    bool counts_calls;
    KEY_POOL(struct entry_key) keys;
    VECTOR(struct entry) entries;
    struct buffer *out;
    KEY_POOL(uint32_t) objects, files, functions; /* what has been given its number */
};

static struct error *add_entry(struct exporter *exporter, uint32_t step, bool is_deeper,
                               uint32_t callee, struct entry amount)
{
    const struct frame *frame = view_frame_of_step(exporter->view, step);
    uint32_t line = frame ? frame->line : 0;
    struct entry_key key = {
        .function = 2 * exporter->view->steps.items[step].node + is_deeper,
        .file = line ? frame->file : 0,
        .line = line,
        .callee = callee,
    };
    uint32_t id = key_pool_intern(&exporter->keys, &key);
    vector_extend(&exporter->entries, (size_t)id + 1);
    struct entry *entry = &exporter->entries.items[id];
    entry->calls += amount.calls;
    return __builtin_add_overflow(entry->value, amount.value, &entry->value) ? overflow_error()
                                                                             : NULL;
}

/* `stamps` says, by node, which sample was the last to hold it. */
static struct error *add_sample(struct exporter *exporter, uint32_t index, id_vector *path,
                                uint32_t *stamps)
{
    const struct view *view = exporter->view;
    struct entry amount = {.value = view->values.items[index]};
    view_path(view, &view->samples.items[index], path);
    if (path->count == 0)
        vector_push(path, view->first_root + ROOT_NO_STACK);
    uint32_t caller = NO_ID;
    bool is_deeper = false;
    for (size_t i = path->count; i-- > 0; caller = path->items[i]) {
        uint32_t step = path->items[i];
        uint32_t node = view->steps.items[step].node;
        if (caller != NO_ID && view->steps.items[caller].node == node &&
            !steps_recurse(view, caller, step))
            continue;
        bool reenters = stamps[node] == index + 1;
        stamps[node] = index + 1;
        if (caller != NO_ID)
            TRY(add_entry(exporter, caller, is_deeper, 2 * node + reenters, amount));
        is_deeper = reenters;
    }
    return add_entry(exporter, caller, is_deeper, NO_ID, amount);
}

static struct error *gather(struct exporter *exporter, const struct graph *graph)
{
    const struct view *view = exporter->view;
    AUTO_FREE uint32_t *stamps = NEW_ARRAY(uint32_t, view->nodes.count);
    AUTO_VECTOR id_vector path = {0};
    for (uint32_t i = 0; i < view->samples.count; i++) {
        if (view->values.items[i] < 0)
            return error_create(ERROR_FAILED,
                                "callgrind's format has no negative costs; use `proto`");
        TRY(add_sample(exporter, i, &path, stamps));
        TRY(interrupt_check());
    }
    if (!view->uses_arcs)
        return NULL;
    AUTO_FREE int64_t *values = graph_values_of_call_sites(graph);
    for (size_t i = 0; i < view->arcs.count; i++) {
        const struct view_arc *arc = &view->arcs.items[i];
        TRY(add_entry(exporter, view_outermost_step(view, arc->caller), false,
                      2 * view_outermost_node(view, arc->callee) + arc->reenters,
                      (struct entry){values[i], arc->calls}));
    }
    return NULL;
}

/* "fn=(3) name" at first, and "fn=(3)" from then on. */
static void write_name(struct buffer *out, const char *tag, size_t id, bool is_new,
                       const char *name, const char *suffix)
{
    buffer_format(out, "%s=(%zu)", tag, id + 1);
    if (is_new) {
        buffer_add_byte(out, ' ');
        text_add_printable(out, slice_of(name[0] ? name : "???"));
        buffer_add_text(out, suffix);
    }
    buffer_add_byte(out, '\n');
}

static void write_file(struct exporter *exporter, const char *tag, uint32_t file)
{
    size_t known = exporter->files.count;
    size_t id = key_pool_intern(&exporter->files, &file);
    write_name(exporter->out, tag, id, id == known, frames_string(exporter->view->frames, file),
               "");
}

/* `tags` are those for its object, file and name. Returns its file. */
static uint32_t write_function(struct exporter *exporter, const char *const tags[3],
                               uint32_t function)
{
    const struct view *view = exporter->view;
    const struct node *node = &view->nodes.items[function / 2];
    const struct frame *frame = view_frame_of_step(view, node->frame);
    uint32_t object = frame ? frame->module_name : 0;
    uint32_t file = frame ? frames_function(view->frames, frame->function)->file : 0;
    size_t known = exporter->objects.count;
    size_t id = key_pool_intern(&exporter->objects, &object);
    write_name(exporter->out, tags[0], id, id == known, frames_string(view->frames, object), "");
    write_file(exporter, tags[1], file);
    known = exporter->functions.count;
    id = key_pool_intern(&exporter->functions, &function);
    write_name(exporter->out, tags[2], id, id == known, node->name, function % 2 ? "'2" : "");
    return file;
}

static void write_header(const struct exporter *exporter)
{
    const struct measure *measure = &exporter->view->measure;
    AUTO_FREE char *event = string_format(
        "%s%s", is_digit(measure->type[0]) || !measure->type[0] ? "_" : "", measure->type);
    for (char *at = event; *at; at++) {
        if (!is_identifier_byte(*at) || (unsigned char)*at > 0x7f)
            *at = '_';
    }
    buffer_add_text(exporter->out, "# callgrind format\nversion: 1\ncreator: pexplore\n");
    /* The format needs a count for each call, and takes the cost of one with 0 for the caller's
     * own. */
    if (!exporter->counts_calls)
        buffer_add_text(exporter->out, "desc: Calls: not counted\n");
    buffer_format(exporter->out, "positions: line\nevent: %s : %s (", event, event);
    text_add_printable(exporter->out, slice_of(measure->unit));
    buffer_format(exporter->out, ")\nevents: %s\n", event);
}

static struct error *write_entries(struct exporter *exporter, struct output *output)
{
    static const char *const own_tags[] = {"ob", "fl", "fn"};
    static const char *const callee_tags[] = {"cob", "cfi", "cfn"};
    CLEANUP(grouping_deinit) struct grouping by_function;
    grouping_init_by(&by_function, 2 * exporter->view->nodes.count, &exporter->keys, function);
    struct rounder own_costs = {(long double)exporter->view->measure.scale};
    struct rounder call_costs = own_costs;
    int64_t total = 0;
    uint32_t own_file = 0;
    uint32_t file = 0;
    for (size_t i = 0; i < exporter->entries.count; i++) {
        const struct entry_key *key = &exporter->keys.items[by_function.items[i]];
        const struct entry *entry = &exporter->entries.items[by_function.items[i]];
        if (i == by_function.first[key->function]) {
            buffer_add_byte(exporter->out, '\n');
            file = own_file = write_function(exporter, own_tags, key->function);
        }
        uint32_t wanted = key->file ? key->file : own_file;
        if (wanted != file)
            write_file(exporter, wanted == own_file ? "fe" : "fi", file = wanted);
        bool is_call = key->callee != NO_ID;
        if (is_call) {
            write_function(exporter, callee_tags, key->callee);
            buffer_format(exporter->out, "calls=%" PRId64 " 0\n",
                          exporter->counts_calls ? entry->calls : 1);
        }
        int64_t value = rounder_next(is_call ? &call_costs : &own_costs, entry->value);
        total += is_call ? 0 : value;
        buffer_format(exporter->out, "%u %" PRId64 "\n", key->line, value);
        TRY(output_flush(output));
    }
    buffer_format(exporter->out, "\ntotals: %" PRId64 "\n", total);
    return NULL;
}

static void exporter_deinit(struct exporter *exporter)
{
    key_pool_deinit(&exporter->keys);
    vector_deinit(&exporter->entries);
    key_pool_deinit(&exporter->objects);
    key_pool_deinit(&exporter->files);
    key_pool_deinit(&exporter->functions);
}

struct error *write_callgrind(struct output *output, const struct graph *graph)
{
    CLEANUP(exporter_deinit)
    struct exporter exporter = {
        .view = graph->view,
        .counts_calls = graph->counts_calls && graph->view->uses_arcs,
        .out = &output->text,
    };
    TRY(gather(&exporter, graph));
    write_header(&exporter);
    return write_entries(&exporter, output);
}
