#include "formats/perf/pmu_sums.h"

#include "base/memory.h"
#include "profile/event_name.h"

struct error *add_event_column(struct recording_builder *builder, const char *name,
                               const char *unit, size_t *index)
{
    uint32_t id = blob_pool_find(&builder->recording->strings, slice_of(name));
    bool is_taken = false;
    vector_foreach (column, &builder->input->columns)
        is_taken |= column->type == id;
    AUTO_FREE char *numbered = string_format("%s#%zu", name, builder->input->columns.count + 1);
    return builder_add_column(builder, is_taken ? numbered : name, unit, index);
}

static bool has_pmu(const struct event_name *names, const id_vector *set, struct slice pmu)
{
    vector_foreach (member, set) {
        if (slices_equal(names[*member].pmu, pmu))
            return true;
    }
    return false;
}

/* Fills `set` with the columns, from `first` on, that count the same event on different PMUs. If an
 * event was recorded twice on one PMU, in two groups, only the first column is taken. */
static void find_set(const struct input *input, const struct event_name *names, size_t count,
                     uint32_t first, id_vector *set)
{
    set->count = 0;
    for (uint32_t i = first; i < count; i++) {
        if (names[i].pmu.size && event_names_count_alike(&names[i], &names[first]) &&
            input->columns.items[i].unit == input->columns.items[first].unit &&
            !has_pmu(names, set, names[i].pmu))
            vector_push(set, i);
    }
}

static struct error *add_sum(struct recording_builder *builder, struct event_name name,
                             const id_vector *set)
{
    struct input *input = builder->input;
    name.pmu = name.repetition = slice_of("");
    AUTO_BUFFER struct buffer text = {0};
    event_name_write(&name, &text);
    uint32_t unit = input->columns.items[set->items[0]].unit;
    size_t index;
    TRY(add_event_column(builder, buffer_text(&text), recording_string(builder->recording, unit),
                         &index));
    struct column *sum = &input->columns.items[index];
    sum->lacks_call_chains = true;
    vector_foreach (member, set) {
        TRY(column_add_all(sum, &input->columns.items[*member]));
        sum->lacks_call_chains &= input->columns.items[*member].lacks_call_chains;
        if (input->default_column == *member)
            input->default_column = index;
    }
    return NULL;
}

struct error *add_pmu_sums(struct recording_builder *builder)
{
    const struct input *input = builder->input;
    size_t count = input->columns.count;
    AUTO_FREE struct event_name *names = NEW_ARRAY(struct event_name, count);
    for (size_t i = 0; i < count; i++)
        names[i] = event_name_parse(
            blob_pool_get(&builder->recording->strings, input->columns.items[i].type));
    AUTO_VECTOR id_vector set = {0};
    for (uint32_t first = 0; first < count; first++) {
        if (names[first].pmu.size == 0)
            continue;
        find_set(input, names, count, first, &set);
        if (set.count > 1)
            TRY(add_sum(builder, names[first], &set));
        /* Clearing the PMU marks these columns as done, so that no later set takes them. */
        vector_foreach (member, &set)
            names[*member].pmu.size = 0;
    }
    return NULL;
}
