#include "render/assembly_listing.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/path.h"

enum { CONTEXT_INSTRUCTIONS = 6, LONGEST_UNFOLDED = 120, MOST_INLINED_NAMES = 3 };

static void list_instructions(const struct assembly_listing *listing,
                              const struct code_piece *piece, id_vector *instructions)
{
    const struct code_range *range = &listing->assembly->ranges.items[piece->range];
    for (uint32_t i = range->first; i < range->first + range->count; i++) {
        if (assembly_piece_has(listing->assembly, listing->graph, piece, i))
            vector_push(instructions, i);
    }
}

static char *name_of_symbol(const struct symbol *symbol)
{
    return symbol->name ? short_name_of_symbol(symbol->name)
                        : string_format("0x%" PRIx64, symbol->start);
}

/* With the target's name: "call 0x1040 <memcpy@plt>". */
static char *text_of_instruction(struct binary *binary, const struct instruction *instruction)
{
    const struct symbol *symbol =
        instruction->target ? binary_function_at(binary, instruction->target) : NULL;
    if (!symbol)
        return string_copy(instruction->text);
    AUTO_FREE char *name = name_of_symbol(symbol);
    uint64_t offset = instruction->target - symbol->start;
    return offset ? string_format("%s <%s+0x%" PRIx64 ">", instruction->text, name, offset)
                  : string_format("%s <%s>", instruction->text, name);
}

/* "chess.c:41 (inlined makeMove)"; empty if nothing is known. */
static void describe_origin(struct source_chain chain, struct buffer *text)
{
    if (chain.count && chain.frames[0].line)
        buffer_format(text, "%s:%u", path_base_name(chain.frames[0].file), chain.frames[0].line);
    for (size_t i = 0; i + 1 < chain.count && i < MOST_INLINED_NAMES; i++) {
        AUTO_FREE char *name = short_name_of_symbol(chain.frames[i].name);
        buffer_format(text, "%s%s", i ? " in " : " (inlined ", name);
    }
    if (chain.count > 1)
        buffer_add_text(text, chain.count - 1 > MOST_INLINED_NAMES ? " ...)" : ")");
}

/* `last` is the origin that was shown last. */
static void add_origin_row(struct table *table, const struct assembly_listing *listing,
                           struct source_chain chain, struct buffer *last)
{
    AUTO_BUFFER struct buffer origin = {0};
    describe_origin(chain, &origin);
    if (origin.size == 0 || slices_equal(buffer_slice(&origin), buffer_slice(last)))
        return;
    buffer_clear(last);
    buffer_add(last, buffer_slice(&origin));
    const struct source_file *file = source_shelf_get(listing->shelf, chain.frames[0].file);
    struct slice source = slice_trim(source_file_line(file, chain.frames[0].line));
    buffer_add_text(&origin, source.size ? "  " : "");
    add_source_text(&origin, source);
    table_add_line(table, STYLE_FAINT, "%s", buffer_text(&origin));
}

static bool *choose_shown(const struct assembly_listing *listing, const id_vector *instructions)
{
    AUTO_FREE bool *is_hot = NEW_ARRAY(bool, instructions->count);
    for (size_t i = 0; i < instructions->count; i++) {
        const struct cost *cost = &listing->assembly->costs[instructions->items[i]];
        is_hot[i] = cost->flat || cost->cum;
    }
    return choose_shown_rows(is_hot, instructions->count,
                             listing->folds ? LONGEST_UNFOLDED : SIZE_MAX, CONTEXT_INSTRUCTIONS);
}

static void write_piece(struct output *output, const struct assembly_listing *listing,
                        const struct code_piece *piece)
{
    const struct assembly *assembly = listing->assembly;
    const struct code_range *range = &assembly->ranges.items[piece->range];
    AUTO_VECTOR id_vector instructions = {0};
    list_instructions(listing, piece, &instructions);
    AUTO_FREE bool *is_shown = choose_shown(listing, &instructions);
    AUTO_FREE char *host = name_of_symbol(range->symbol);
    bool is_cold = range->symbol->name && strstr(range->symbol->name, ".cold");
    output_line(output, STYLE_PLAIN, "%s%s%s at 0x%" PRIx64 " in %s",
                piece->is_inlined ? "Inlined into " : "", is_cold ? "the cold part of " : "", host,
                range->symbol->start, binary_path(range->binary));

    AUTO_TABLE struct table table = {.layout = "RRRL"};
    AUTO_BUFFER struct buffer last_origin = {0};
    table_add_headings(&table, "flat|cum|address");
    int64_t whole = listing->graph->vertices.items[listing->vertex].cost.cum;
    for (size_t i = 0, folded = 0; i < instructions.count; i++) {
        uint32_t index = instructions.items[i];
        if (!is_shown[i]) {
            folded++;
            continue;
        }
        if (folded)
            table_add_line(&table, STYLE_FAINT, "      ... %zu instructions without cost", folded);
        else if (i && instructions.items[i - 1] + 1 != index)
            table_add_line(&table, STYLE_FAINT, "      ...");
        folded = 0;
        add_origin_row(&table, listing, assembly->sources[index], &last_origin);
        const struct instruction *instruction = &assembly->instructions.items[index];
        AUTO_FREE char *text = text_of_instruction(range->binary, instruction);
        enum style style = table_add_costs(&table, listing->amounts, assembly->costs[index].flat,
                                           assembly->costs[index].cum, whole);
        table_format(&table, STYLE_PLAIN, "%" PRIx64, instruction->address);
        table_add(&table, style, text);
        table_end_row(&table);
    }
    table_write(&table, output);
}

void write_assembly_listing(struct output *output, const struct assembly_listing *listing)
{
    write_function_heading(output, listing->graph, listing->vertex, listing->amounts);
    for (size_t i = 0; i < listing->pieces.count; i++)
        write_piece(output, listing, &listing->assembly->pieces.items[listing->pieces.items[i]]);
    if (listing->pieces.count == 0)
        output_line(output, STYLE_WARM, "Note: its code is not at hand; see `binaries`");
}

static void put_instruction(json_t *entry, const struct assembly_listing *listing,
                            struct binary *binary, uint32_t index)
{
    const struct assembly *assembly = listing->assembly;
    struct source_chain chain = assembly->sources[index];
    AUTO_FREE char *text = text_of_instruction(binary, &assembly->instructions.items[index]);
    AUTO_FREE char *inlined = chain.count > 1 ? short_name_of_symbol(chain.frames[0].name) : NULL;
    uint32_t line = chain.count ? chain.frames[0].line : 0;
    put_integer(entry, "address", (int64_t)assembly->instructions.items[index].address);
    put_amount(entry, "flat", listing->amounts, assembly->costs[index].flat);
    put_amount(entry, "cum", listing->amounts, assembly->costs[index].cum);
    put_text(entry, "text", text);
    put_text(entry, "file", line ? chain.frames[0].file : NULL);
    put_integer_if(entry, "line", line, line);
    put_text(entry, "inlined", inlined);
}

void put_assembly_listing(json_t *function, const struct assembly_listing *listing)
{
    const struct assembly *assembly = listing->assembly;
    put_vertex(function, listing->graph, listing->vertex, listing->amounts);
    json_t *list = put_array(function, "instructions");
    for (size_t i = 0; i < listing->pieces.count; i++) {
        const struct code_piece *piece = &assembly->pieces.items[listing->pieces.items[i]];
        AUTO_VECTOR id_vector instructions = {0};
        list_instructions(listing, piece, &instructions);
        vector_foreach (index, &instructions)
            put_instruction(append_object(list), listing,
                            assembly->ranges.items[piece->range].binary, *index);
    }
}
