#include "resolve/locations/rounded_addresses.h"

#include "symbolize/code/call_site.h"

enum { WIDEST_PADDING = 16 };

/* Takes the first direct call in the range, or else the last indirect one. Every function starts
 * with a call to mcount, which must not be chosen: a direct one is recognised by its name, and one
 * through the GOT comes before any other indirect call of its function. */
uint64_t call_near(struct binary *binary, uint64_t rounded)
{
    uint64_t last_indirect = rounded;
    for (uint64_t address = rounded; address < rounded + RETURN_ADDRESS_ROUNDING; address++) {
        const struct symbol *callee = callee_before(binary, address);
        if (callee && callee->name && !strstr(callee->name, "mcount"))
            return address - 1;
        uint64_t target;
        if (call_before(binary, address, &target) == CALL_INDIRECT)
            last_indirect = address - 1;
    }
    return last_indirect;
}

const struct symbol *function_before_padding(struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = NULL;
    for (uint64_t back = 1; !symbol && back <= MIN(address, WIDEST_PADDING); back++)
        symbol = binary_function_at(binary, address - back);
    return symbol;
}
