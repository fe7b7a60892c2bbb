/* Writes a profile.proto that looks like Go's: random stacks with recursion, inlined frames, lines,
 * labels, unnamed leaves and stacks at the depth limit. Usage: random_profile SEED SAMPLES */
#include <stdio.h>

#include "base/gzip.h"
#include "base/memory.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"
#include "formats/pprof/write.h"
#include "profile/builder.h"

enum {
    FUNCTIONS = 40,
    PACKAGES = 5,
    LOCATIONS = 120,
    USUAL_DEPTH = 12,
    DEPTH_LIMIT = 64,
    PERIOD = 10000000
};

struct generator {
    struct recording_builder builder;
    uint64_t state;
    uint32_t locations[LOCATIONS];
};

static uint32_t below(struct generator *generator, uint32_t limit)
{
    generator->state = XXH3_64bits(&generator->state, sizeof generator->state);
    return (uint32_t)(generator->state % limit);
}

static PRINTF_LIKE(2) uint32_t text(struct generator *generator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *formatted = string_vformat(format, arguments);
    va_end(arguments);
    return builder_intern_text(&generator->builder, formatted);
}

static uint32_t random_location(struct generator *generator, uint32_t module, uint32_t index)
{
    struct given_frame frames[3];
    size_t count = index == 0 ? 0 : below(generator, 4) ? 1 : 2 + below(generator, 2);
    for (size_t i = 0; i < count; i++) {
        uint32_t number = below(generator, FUNCTIONS);
        struct given_function function = {
            .name = text(generator, "pkg%u.f%u", number % PACKAGES, number),
            .file = text(generator, "/src/pkg%u/file%u.go", number % PACKAGES, number % 2),
        };
        frames[i] =
            (struct given_frame){builder_intern_given_function(&generator->builder, function),
                                 function.file, 10 * number + 1 + below(generator, 3)};
    }
    uint32_t given =
        builder_intern_given_frames(&generator->builder, (struct given_frames){frames, count});
    return builder_intern_location(&generator->builder,
                                   (struct location){0x1000 + 16 * (uint64_t)index, module, given});
}

static void add_random_sample(struct generator *generator)
{
    uint32_t stack[DEPTH_LIMIT];
    size_t depth = below(generator, 20) ? 1 + below(generator, USUAL_DEPTH) : DEPTH_LIMIT;
    for (size_t i = 0; i < depth; i++)
        stack[i] = generator->locations[below(generator, 1 + below(generator, LOCATIONS))];
    struct label labels[] = {
        {.key = text(generator, "tenant"), .text = text(generator, "t%u", below(generator, 3))},
        {1 << (4 + below(generator, 10)), text(generator, "bytes"), 0, text(generator, "bytes"),
         true},
    };
    struct sample sample = {
        .labels = builder_intern_labels(&generator->builder,
                                        (struct labels){labels, below(generator, 3)}),
    };
    error_destroy(
        builder_intern_stack(&generator->builder, (struct id_list){stack, depth}, &sample.stack));
    uint32_t index = builder_intern_sample(&generator->builder, sample);
    int64_t count = 1 + below(generator, 9);
    vector_foreach (column, &generator->builder.input->columns)
        error_destroy(column_add(column, index, count * column->period, count));
}

static void add_column(struct generator *generator, const char *type, const char *unit,
                       int64_t period)
{
    struct input *input = generator->builder.input;
    error_destroy(builder_add_column(&generator->builder, type, unit, &input->default_column));
    vector_last(&input->columns).period = period;
}

/* Leaves pexplore's extension out, so that the file is read as another tool's. */
static bool print_plain_profile(struct slice export)
{
    AUTO_BUFFER struct buffer whole = {0};
    AUTO_BUFFER struct buffer plain = {0};
    AUTO_BUFFER struct buffer file = {0};
    if (!gzip_inflate_at_once(export, SIZE_MAX, &whole))
        return false;
    struct byte_reader reader = byte_reader_of(buffer_slice(&whole), false);
    const char *start = reader.next;
    for (struct wire_field field; wire_next_field(&reader, &field); start = reader.next) {
        if (field.number < PROFILE_FIELDS)
            buffer_add(&plain, slice_between(start, reader.next));
    }
    gzip_deflate(buffer_slice(&plain), &file);
    return fwrite(file.data, 1, file.size, stdout) == file.size;
}

int main(int count, char **arguments)
{
    struct generator generator = {0};
    uint64_t samples;
    if (count != 3 || !slice_to_decimal(slice_of(arguments[1]), &generator.state) ||
        !slice_to_decimal(slice_of(arguments[2]), &samples))
        return 2;
    struct recording *recording = recording_create();
    generator.builder = builder_begin(recording);
    struct input *input = builder_add_input(&generator.builder, "random");
    add_column(&generator, "samples", "count", 1);
    add_column(&generator, "cpu", "nanoseconds", PERIOD);
    struct module program = {MODULE_FILE, OFFSETS_IN_FILE, text(&generator, "/nowhere/server"),
                             .start = 0x400000, .end = 0x500000};
    input->main_module = builder_intern_module(&generator.builder, &program);
    for (uint32_t i = 0; i < LOCATIONS; i++)
        generator.locations[i] = random_location(&generator, input->main_module, i);
    for (uint64_t i = 0; i < samples; i++)
        add_random_sample(&generator);
    vector_foreach (sample, &input->samples)
        sample->verdict = 1;
    CLEANUP(plain_samples_deinit) struct plain_samples plain;
    plain_samples_init(&plain, &generator.builder);
    builder_commit(&generator.builder);
    builder_deinit(&generator.builder);

    AUTO_BUFFER struct buffer file = {0};
    pprof_write(recording, &plain, &file);
    recording_destroy(recording);
    return print_plain_profile(buffer_slice(&file)) ? 0 : 1;
}
