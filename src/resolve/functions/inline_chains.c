#include "resolve/functions/inline_chains.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"

struct lookup {
    uint64_t address;
    uint32_t location;
};

struct binary_job {
    struct binary *binary;
    VECTOR(struct lookup) lookups;
};

struct batch {
    VECTOR(struct binary_job) jobs;
    enum source_detail detail;
    struct inline_chain *chains;
};

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(((const struct lookup *)a)->address, ((const struct lookup *)b)->address);
}

static int compare_busiest_first(const void *a, const void *b)
{
    return COMPARE(((const struct binary_job *)b)->lookups.count,
                   ((const struct binary_job *)a)->lookups.count);
}

static void run_job(void *context, size_t index)
{
    struct batch *batch = context;
    struct binary_job *job = &batch->jobs.items[index];
    vector_sort(&job->lookups, compare_addresses);
    AUTO_FREE uint64_t *addresses = NEW_ARRAY(uint64_t, job->lookups.count);
    size_t count = 0;
    vector_foreach (lookup, &job->lookups) {
        if (count == 0 || addresses[count - 1] != lookup->address)
            addresses[count++] = lookup->address;
    }

    AUTO_FREE struct inline_chain *results = NEW_ARRAY(struct inline_chain, count);
    binary_inline_chains(job->binary, addresses, count, batch->detail, results);
    size_t result = 0;
    vector_foreach (lookup, &job->lookups) {
        result += addresses[result] != lookup->address;
        batch->chains[lookup->location] = results[result];
    }
    vector_deinit(&job->lookups);
}

struct error *read_inline_chains(const struct locations *locations, size_t count,
                                 const bool *wanted, enum source_detail detail,
                                 struct inline_chain *chains)
{
    struct batch batch = {.detail = detail, .chains = chains};
    AUTO_KEY_POOL KEY_POOL(struct binary *) binaries = {0};
    for (uint32_t location = 0; location < count; location++) {
        const struct location_symbol *at = locations_symbol(locations, location);
        if (!at->binary || (wanted && !wanted[location]))
            continue;
        uint32_t index = key_pool_intern(&binaries, &at->binary);
        vector_extend(&batch.jobs, binaries.count);
        struct binary_job *job = &batch.jobs.items[index];
        job->binary = at->binary;
        vector_push(&job->lookups, (struct lookup){at->address, location});
    }
    vector_sort(&batch.jobs, compare_busiest_first);
    parallel_for(batch.jobs.count, run_job, &batch);
    vector_deinit(&batch.jobs);
    return interrupt_check();
}
