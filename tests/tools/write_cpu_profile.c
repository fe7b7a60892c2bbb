/* Writes a gperftools CPU profile. Usage: write_cpu_profile PERIOD_IN_MICROSECONDS < TEXT
 * Each line of the text is a count and hexadecimal addresses, leaf first. After an empty line comes
 * the memory map. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

static void put_word(uint64_t word)
{
    fwrite(&word, sizeof word, 1, stdout);
}

static void put_record(struct slice line)
{
    uint64_t depth = 0;
    struct slice word;
    for (struct slice rest = line; slice_take_word(&rest, &word);)
        depth++;
    for (uint64_t i = 0, number = 0; slice_take_word(&line, &word); i++) {
        (i ? slice_to_hex : slice_to_decimal)(word, &number);
        put_word(number);
        if (i == 0)
            put_word(depth - 1);
    }
}

int main(int count, char **arguments)
{
    uint64_t period;
    CLEANUP(contents_deinit) struct contents text = {0};
    if (count != 2 || !slice_to_decimal(slice_of(arguments[1]), &period) ||
        contents_read(STDIN_FILENO, &text))
        return 2;
    const uint64_t header[] = {0, 3, 0, period, 0};
    const uint64_t trailer[] = {0, 1, 0};
    fwrite(header, sizeof header, 1, stdout);
    struct slice rest = text.bytes;
    for (struct slice line; slice_take_line(&rest, &line) && line.size;)
        put_record(line);
    fwrite(trailer, sizeof trailer, 1, stdout);
    printf("%.*s", SLICE_PRINTF(rest));
    return 0;
}
