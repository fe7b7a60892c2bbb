#include "resolve/locations/rounded_addresses.h"

#include "symbolize/code/call_site.h"

enum { RETURN_ADDRESS_ROUNDING = 16, WIDEST_PADDING = 16 };

/* A direct call is taken first. The call to mcount, with which every function starts, is not the
 * one that is meant, and is indirect if it goes through the GOT. */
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
