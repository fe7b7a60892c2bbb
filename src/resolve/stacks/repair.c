#include "resolve/stacks/repair.h"

#include "symbolize/code/call_site.h"

/* The name without what marks a stub or a cold part; empty for an unnamed function. */
static struct slice plain_name(const struct symbol *symbol)
{
    struct slice name = slice_of(symbol->name ? symbol->name : "");
    const char *cold = strstr(name.data, ".cold");
    if (cold)
        return slice_between(name.data, cold);
    slice_take_suffix(&name, "@plt");
    return name;
}

static uintptr_t identity_of(const struct symbol *symbol)
{
    struct slice name = plain_name(symbol);
    return name.size ? (uintptr_t)XXH3_64bits(name.data, name.size) : (uintptr_t)symbol;
}

static void scan_calls(struct repairs *repairs, struct code_function caller)
{
    AUTO_VECTOR callee_vector callees = {0};
    find_direct_callees(caller.binary, caller.symbol, &callees);
    vector_foreach (callee, &callees)
        key_pool_intern(&repairs->calls,
                        (&(struct direct_call){caller.symbol, identity_of(*callee)}));
}

static bool calls_directly(struct repairs *repairs, struct code_function caller, uintptr_t callee)
{
    size_t scanned = repairs->scanned.count;
    if (key_pool_intern(&repairs->scanned, &caller.symbol) == scanned)
        scan_calls(repairs, caller);
    struct direct_call call = {caller.symbol, callee};
    return key_pool_find(&repairs->calls, &call) != NO_ID;
}

static const struct symbol *find_export(struct binary *binary, struct slice name)
{
    vector_foreach (symbol, &binary_symbols(binary)->symbols) {
        if (!symbol->is_local && symbol->name && slice_equals(name, symbol->name))
            return symbol;
    }
    return NULL;
}

/* The function that a PLT stub leads to, if just one of the input's binaries has it. */
static struct code_function find_stub_target(struct checker *checker, struct code_function stub)
{
    struct code_function target = stub;
    vector_foreach (module, &checker->input->modules) {
        if (modules_get(checker->locations->modules, *module)->kind != MODULE_FILE)
            continue;
        struct binary *binary = modules_name_source(checker->locations->modules, *module)->binary;
        const struct symbol *symbol = binary ? find_export(binary, plain_name(stub.symbol)) : NULL;
        if (!symbol || symbol == target.symbol)
            continue;
        if (target.symbol != stub.symbol)
            return stub;
        target = (struct code_function){binary, symbol, *module};
    }
    return target;
}

static struct code_function follow_stub(struct repairs *repairs, struct checker *checker,
                                        struct code_function stub)
{
    uint32_t index = key_pool_intern(&repairs->stubs, &stub.symbol);
    if (index == repairs->stub_targets.count)
        vector_push(&repairs->stub_targets, find_stub_target(checker, stub));
    return repairs->stub_targets.items[index];
}

static uint32_t find_skipped_caller(struct repairs *repairs, struct checker *checker,
                                    struct repair_key key)
{
    uint32_t return_address = (uint32_t)key.return_address;
    const struct location_symbol *at = locations_symbol(checker->locations, return_address);
    struct code_function caller = {
        .binary = at->binary,
        .symbol = at->binary ? callee_before(at->binary, at->address + 1) : NULL,
        .module = locations_get(checker->locations, return_address)->module,
    };
    uintptr_t leaf = identity_of(key.leaf);
    if (!caller.symbol || identity_of(caller.symbol) == leaf)
        return NO_ID;
    if (symbol_is_plt_stub(caller.symbol))
        caller = follow_stub(repairs, checker, caller);
    struct slice code = binary_code_at(caller.binary, caller.symbol->start);
    if (code.size == 0)
        return NO_ID;
    struct location location = {
        .offset = (uint64_t)(code.data - binary_file(caller.binary)->bytes.data),
        .module = caller.module,
        .flags = LOCATION_RESTORED,
    };
    if (!calls_directly(repairs, caller, leaf))
        location.flags |= LOCATION_INDIRECT;
    return locations_intern(checker->locations, location);
}

uint32_t skipped_caller(struct repairs *repairs, struct checker *checker, uint32_t leaf,
                        uint32_t return_address)
{
    struct repair_key key = {.leaf = locations_symbol(checker->locations, leaf)->symbol,
                             .return_address = return_address};
    if (!key.leaf)
        return NO_ID;
    uint32_t index = key_pool_intern(&repairs->cases, &key);
    if (index == repairs->callers.count)
        vector_push(&repairs->callers, find_skipped_caller(repairs, checker, key));
    return repairs->callers.items[index];
}

void repairs_deinit(struct repairs *repairs)
{
    key_pool_deinit(&repairs->cases);
    vector_deinit(&repairs->callers);
    key_pool_deinit(&repairs->stubs);
    vector_deinit(&repairs->stub_targets);
    key_pool_deinit(&repairs->scanned);
    key_pool_deinit(&repairs->calls);
}
