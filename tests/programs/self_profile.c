#include "self_profile.h"

#include <execinfo.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FRAMES = 64, MOST_WORDS = 1 << 14, HEADER_WORDS = 5, TRAILER_WORDS = 3 };

static uintptr_t words[MOST_WORDS] = {0, 3, 0, 10000, 0};
static size_t word_count = HEADER_WORDS;

__attribute__((noinline)) void self_profile_sample(unsigned long count)
{
    void *frames[MOST_FRAMES];
    int depth = backtrace(frames, MOST_FRAMES);
    if (word_count + MOST_FRAMES + 1 + TRAILER_WORDS > MOST_WORDS)
        abort();
    words[word_count++] = count;
    words[word_count++] = (uintptr_t)depth - 1;
    words[word_count++] = (uintptr_t)frames[1] - 1;
    for (int i = 2; i < depth; i++)
        words[word_count++] = (uintptr_t)frames[i];
}

void self_profile_write(void)
{
    FILE *profile = fopen("cpu.prof", "wb");
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!profile || !maps)
        abort();
    words[word_count + 1] = 1;
    fwrite(words, sizeof words[0], word_count + TRAILER_WORDS, profile);
    for (int byte; (byte = getc(maps)) != EOF;)
        putc(byte, profile);
    fclose(maps);
    fclose(profile);
}
