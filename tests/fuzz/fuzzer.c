/* libFuzzer's entry point. FUZZ_TARGET names the target. */
#include <locale.h>
#include <stdlib.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("FUZZ_TARGET");
    setlocale(LC_CTYPE, "C.UTF-8");
    fuzz_target_run(name ? name : "", (struct slice){(const char *)data, size});
    return 0;
}
