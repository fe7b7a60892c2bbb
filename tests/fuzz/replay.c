/* Runs a fuzz target on files, without libFuzzer. Usage: replay TARGET FILE... */
#include "targets.h"

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        CLEANUP(contents_deinit) struct contents input = {0};
        if (contents_map(arguments[i], &input))
            return 2;
        fuzz_target_run(arguments[1], input.bytes);
    }
    return 0;
}
