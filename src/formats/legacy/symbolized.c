/* What `google-pprof --raw` and `jeprof --raw` write: a name for each address, and then a profile
 * in one of the other legacy formats. */
#include "formats/legacy/embedded.h"
#include "formats/lines.h"

static bool take_header(struct slice *text)
{
    struct slice line;
    return lines_take_content(text, &line) && slice_equals(line, "--- symbol");
}

/* Drops the suffix by which google-pprof and jeprof tell functions of one name apart: the start
 * address, as in "f<00000000000012f0>". */
static struct slice without_start_address(struct slice name)
{
    enum { SUFFIX_BYTES = sizeof "<0123456789abcdef>" - 1 };
    if (name.size <= SUFFIX_BYTES)
        return name;
    struct slice suffix = slice_skip(name, name.size - SUFFIX_BYTES);
    uint64_t address;
    bool has_address = slice_take_prefix(&suffix, "<") && slice_take_suffix(&suffix, ">") &&
                       slice_to_hex(suffix, &address);
    return has_address ? slice_head(name, name.size - SUFFIX_BYTES) : name;
}

/* Interns "caller--inlined--innermost" as given frames, innermost first. */
static uint32_t intern_inline_chain(struct recording_builder *builder, struct slice chain)
{
    AUTO_VECTOR VECTOR(struct given_frame) frames = {0};
    for (size_t start = chain.size; start-- > 0;) {
        struct slice before = slice_head(chain, start);
        if (start > 0 && (!slice_take_suffix(&before, "--") || slice_ends_with(before, "operator")))
            continue;
        struct slice name = without_start_address(slice_skip(chain, start));
        slice_take_suffix(&name, "[inline]");
        struct given_function function = {.name = builder_intern_string(builder, name)};
        if (name.size)
            vector_push(&frames,
                        (struct given_frame){builder_intern_given_function(builder, function)});
        chain = before;
        start = before.size;
    }
    return builder_intern_given_frames(builder, (struct given_frames){frames.items, frames.count});
}

static struct error *read_symbol(void *context, struct slice line)
{
    struct stack_reader *stacks = context;
    struct slice rest = slice_trim_start(line);
    uint64_t address;
    if (slice_starts_with(rest, "binary=") || slice_starts_with(rest, "#"))
        return NULL;
    if (!slice_starts_with(rest, "0x") || !slice_take_hex(&rest, &address))
        return line_reject(stacks->reading, line, "an address and its name");
    rest = slice_trim_start(rest);
    /* Where the script found no symbol, it wrote the address again, or "??". */
    if (!slice_starts_with(rest, "0x") && !slice_equals(rest, "??"))
        address_names_add(&stacks->names, address,
                          intern_inline_chain(stacks->reading->builder, rest));
    return NULL;
}

static const struct embedded_format *recognize_embedded(struct slice bytes)
{
    static const struct embedded_format *const formats[] = {
        &embedded_cpu, &embedded_heap, &embedded_jemalloc, &embedded_contention};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (formats[i]->recognize(bytes))
            return formats[i];
    }
    return NULL;
}

static struct error *read_symbolized(struct reading *reading)
{
    struct slice text = reading->bytes;
    take_header(&text);
    struct slice symbols = text;
    struct slice line = {0};
    while (lines_take(&text, &line) && !slice_equals(line, "---"))
        continue;
    symbols = slice_between(symbols.data, text.size ? line.data : slice_end(reading->bytes));
    CLEANUP(stack_reader_deinit) struct stack_reader stacks = {.reading = reading};
    TRY(lines_read(reading, symbols, read_symbol, &stacks));

    const struct embedded_format *format = NULL;
    if (lines_take(&text, &line) && slice_starts_with(line, "--- "))
        format = recognize_embedded(text);
    if (!format)
        return reading_error_at_line(reading, text.data,
                                     "expected a CPU, heap or contention profile after the names");
    return format->read(&stacks, text);
}

static bool recognize(struct slice bytes)
{
    return take_header(&bytes);
}

const struct format symbolized_format = {"symbolized profile", recognize, read_symbolized};
