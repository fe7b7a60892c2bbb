#include "analysis/snapshot.h"

#include "analysis/view/labels.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "profile/builder.h"

/* Filters may leave only a part of an inline chain. This is the copy of the latest such part that
 * started at some frame. */
struct copied_location {
    uint32_t last_frame; /* plus one */
    uint32_t location;
};

struct copier {
    struct recording_builder *builder;
    uint64_t last_position; /* of the samples to take, among those of all inputs */
    const struct view *view;
    struct copied_location *locations; /* by the first frame of the chain */
    uint32_t (*label_sets)[2]; /* copies plus one, by set and by whether they mark the base */
    id_vector frames;          /* of the sample that is being copied */
    id_vector stack;
};

static uint32_t copy_text(const struct copier *copier, const char *text)
{
    return builder_intern_text(copier->builder, text);
}

static uint32_t copy_string(const struct copier *copier, uint32_t string)
{
    return copy_text(copier, recording_string(copier->view->recording, string));
}

static uint32_t copy_module(const struct copier *copier, uint32_t id, const struct binary *binary)
{
    struct module module =
        *recording_module_in(copier->view->recording, id_list_of(&copier->view->inputs), id);
    if (id == 0)
        return 0;
    module.path = module.path || !binary ? copy_string(copier, module.path)
                                         : copy_text(copier, binary_path(binary));
    module.build_id = binary && !module.build_id ? copy_text(copier, binary_build_id(binary))
                                                 : copy_string(copier, module.build_id);
    uint32_t copy = builder_intern_module(copier->builder, &module);
    if (id == copier->view->measure.inputs.items[0].input->main_module)
        copier->builder->input->main_module = copy;
    return copy;
}

static struct given_frame copy_frame(const struct copier *copier, uint32_t index)
{
    const struct view *view = copier->view;
    const struct frames *frames = view->frames;
    const struct frame *frame = view_real_frame(view, index);
    struct given_function given = {0};
    if (frame) {
        const struct function_group *group =
            &view->naming.groups.items[view->naming.group_of[frame->function]];
        const struct function *function = frames_function(frames, group->function);
        bool is_whole = group->full_name == frames_string(frames, function->names[NAME_FULL]) &&
                        view->settings.naming.templates;
        given.name = copy_text(copier, group->full_name);
        given.system_name =
            is_whole ? copy_text(copier, frames_string(frames, function->mangled)) : 0;
        given.file = copy_text(copier, frames_string(frames, function->file));
        given.start_line = function->line;
    } else {
        given.name = copy_text(copier, view_node_of_frame(view, index)->name);
    }
    return (struct given_frame){
        .function = builder_intern_given_function(copier->builder, given),
        .file = frame ? copy_text(copier, frames_string(frames, frame->file)) : 0,
        .line = frame ? frame->line : 0,
    };
}

static uint32_t copy_location(const struct copier *copier, struct id_list chain)
{
    const struct view *view = copier->view;
    const struct frame *frame = view_real_frame(view, chain.items[0]);
    struct location location = {0};
    if (frame) {
        const struct location *original = resolution_location(view->resolution, frame->location);
        location.offset = original->offset;
        location.module = copy_module(copier, original->module,
                                      resolution_symbol(view->resolution, frame->location)->binary);
    }
    AUTO_VECTOR VECTOR(struct given_frame) given = {0};
    bool is_unnamed =
        location.module && frames_function(view->frames, frame->function)->is_catch_all;
    for (size_t i = 0; !is_unnamed && i < chain.count; i++)
        vector_push(&given, copy_frame(copier, chain.items[i]));
    location.given_frames = builder_intern_given_frames(
        copier->builder, (struct given_frames){given.items, given.count});
    return builder_intern_location(copier->builder, location);
}

static struct error *copy_stack(struct copier *copier, const struct view_sample *sample,
                                uint32_t *stack)
{
    const struct view *view = copier->view;
    view_stack(view, sample, &copier->frames);
    const uint32_t *frames = copier->frames.items;
    copier->stack.count = 0;
    for (size_t first = 0, last = 0; first < copier->frames.count; first = ++last) {
        while (last + 1 < copier->frames.count &&
               view_frames_share_location(view, frames[last], frames[last + 1]))
            last++;
        struct copied_location *copied = &copier->locations[frames[first]];
        if (copied->last_frame != frames[last] + 1)
            *copied = (struct copied_location){
                frames[last] + 1,
                copy_location(copier, (struct id_list){frames + first, last + 1 - first})};
        vector_push(&copier->stack, copied->location);
    }
    return builder_intern_stack(copier->builder, id_list_of(&copier->stack), stack);
}

static uint32_t copy_labels(struct copier *copier, const struct view_sample *sample)
{
    const struct view *view = copier->view;
    bool marks_base = sample->is_base && view->selection.base_sets_total;
    uint32_t *copied = &copier->label_sets[sample->labels][marks_base];
    if (*copied)
        return *copied - 1;
    AUTO_VECTOR VECTOR(struct label) copies = {0};
    struct labels labels = recording_labels(view->recording, sample->labels);
    vector_foreach (label, &labels) {
        if (!view_shows_label(view, label))
            continue;
        struct label copy = *label;
        copy.key = copy_string(copier, label->key);
        copy.text = copy_string(copier, label->text);
        copy.unit = copy_string(copier, label->unit);
        vector_push(&copies, copy);
    }
    if (marks_base)
        vector_push(&copies, (struct label){.key = copy_text(copier, BASE_LABEL_KEY),
                                            .text = copy_text(copier, "true")});
    *copied =
        1 + builder_intern_labels(copier->builder, (struct labels){copies.items, copies.count});
    return *copied - 1;
}

static uint64_t position_of(const struct view_sample *sample)
{
    return (uint64_t)sample->input << 32 | sample->index;
}

static struct error *copy_samples(struct copier *copier)
{
    const struct view *view = copier->view;
    const struct measure *measure = &view->measure;
    struct input *input = copier->builder->input;
    /* Scaled values are written in the finest unit, where they are whole numbers. */
    const struct unit *unit = measure->scale > 1 ? unit_find(measure->unit) : NULL;
    const char *finest = unit && unit->dimension == DIMENSION_TIME ? "nanoseconds" : "bytes";
    struct rounder rounder = {(long double)measure->scale / (unit ? (long double)unit->size : 1)};
    size_t index;
    TRY(builder_add_column(copier->builder, measure->type, unit ? finest : measure->unit, &index));
    struct column *column = &input->columns.items[index];
    column->period = rounder_next(&(struct rounder){rounder.divisor}, measure->period);
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        const struct view_sample *sample = &view->samples.items[i];
        if (position_of(sample) > copier->last_position)
            continue;
        struct sample copy = {0};
        TRY(copy_stack(copier, sample, &copy.stack));
        copy.labels = copy_labels(copier, sample);
        TRY(column_add(column, builder_intern_sample(copier->builder, copy),
                       rounder_next(&rounder, view->values.items[i]), 0));
    }
    return interrupt_check();
}

static struct error *add_column(struct recording_builder *builder, const struct view *chosen,
                                uint64_t last_position, const char *type)
{
    struct view_settings settings = chosen->settings;
    settings.sample_index = type;
    CLEANUP(view_deinit) struct view view = {0};
    TRY(view_init(&view, chosen->resolution, &chosen->selection, &settings,
                  VIEW_STACKS | VIEW_LINES | VIEW_IGNORES_MEAN));
    TRY(frames_resolve_lines(view.frames, NULL));
    if (view.measure.inputs.items[0].values == chosen->measure.inputs.items[0].values)
        builder->input->default_column = builder->input->columns.count;

    AUTO_FREE struct copied_location *locations =
        NEW_ARRAY(struct copied_location, view.frame_map.count);
    AUTO_FREE uint32_t(*label_sets)[2] =
        allocate_zeroed(blob_pool_count(&view.recording->label_sets), sizeof *label_sets);
    struct copier copier = {builder, last_position, &view, locations, label_sets};
    struct error *error = copy_samples(&copier);
    vector_deinit(&copier.frames);
    vector_deinit(&copier.stack);
    return error;
}

static void copy_metadata(struct recording_builder *builder, const struct view *view)
{
    struct facts *facts = &builder->input->facts;
    AUTO_KEY_POOL KEY_POOL(uint32_t) comments = {0};
    vector_foreach (measured, &view->measure.inputs) {
        const struct facts *own = &measured->input->facts;
        if (own->start_time && (!facts->start_time || own->start_time < facts->start_time))
            facts->start_time = own->start_time;
        facts->duration += MIN(own->duration, INT64_MAX - facts->duration);
        vector_foreach (comment, &measured->input->comments)
            key_pool_intern(&comments, comment);
    }
    vector_foreach (comment, &comments)
        vector_push(&builder->input->comments,
                    builder_intern_text(builder, recording_string(view->recording, *comment)));
    if (view_cum_source(view) != CUM_OF_STACKS)
        vector_push(&builder->input->comments,
                    builder_intern_text(builder, "stacks are estimated from call arcs"));
}

struct error *snapshot_init(struct snapshot *snapshot, const struct view *chosen,
                            size_t most_samples)
{
    uint64_t last_position = most_samples < chosen->samples.count
                                 ? position_of(&chosen->samples.items[most_samples - 1])
                                 : UINT64_MAX;
    snapshot->recording = recording_create();
    CLEANUP(builder_deinit) struct recording_builder builder = builder_begin(snapshot->recording);
    builder_add_input(&builder, "snapshot");
    copy_metadata(&builder, chosen);

    AUTO_VECTOR name_vector types = {0};
    shared_sample_types(chosen->recording, id_list_of(&chosen->inputs), &types);
    /* perf.data has no column for the count of samples, but other tools expect one, and first. */
    const struct measured_input *first = chosen->measure.inputs.items;
    if (types.count == 1 && chosen->measure.count && !chosen->measure.is_exact &&
        first->column->total / first->column->scale != first->column->total_count)
        TRY(add_column(&builder, chosen, last_position, "samples"));
    for (size_t i = 0; i < types.count; i++) {
        AUTO_FREE char *index = string_format("%zu", i);
        TRY(add_column(&builder, chosen, last_position, index));
    }
    builder_commit(&builder);
    snapshot->input = snapshot->recording->inputs.items[0];
    return NULL;
}

void snapshot_deinit(struct snapshot *snapshot)
{
    recording_destroy(snapshot->recording);
}
