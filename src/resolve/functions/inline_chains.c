#include "resolve/functions/inline_chains.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"

struct question {
    uint64_t address;
    uint32_t location;
};

struct binary_job {
    struct binary *binary;
    VECTOR(struct question) questions;
};

struct inquiry {
    VECTOR(struct binary_job) jobs;
    enum source_detail detail;
    struct inline_chain *chains;
};

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(((const struct question *)a)->address, ((const struct question *)b)->address);
}

static int compare_busiest_first(const void *a, const void *b)
{
    return COMPARE(((const struct binary_job *)b)->questions.count,
                   ((const struct binary_job *)a)->questions.count);
}

static void ask_binary(void *context, size_t index)
{
    struct inquiry *inquiry = context;
    struct binary_job *job = &inquiry->jobs.items[index];
    vector_sort(&job->questions, compare_addresses);
    AUTO_FREE uint64_t *addresses = NEW_ARRAY(uint64_t, job->questions.count);
    size_t count = 0;
    vector_foreach (question, &job->questions) {
        if (count == 0 || addresses[count - 1] != question->address)
            addresses[count++] = question->address;
    }

    AUTO_FREE struct inline_chain *answers = NEW_ARRAY(struct inline_chain, count);
    binary_inline_chains(job->binary, addresses, count, inquiry->detail, answers);
    size_t answer = 0;
    vector_foreach (question, &job->questions) {
        answer += addresses[answer] != question->address;
        inquiry->chains[question->location] = answers[answer];
    }
    vector_deinit(&job->questions);
}

struct error *source_chains_of_locations(const struct locations *locations, size_t count,
                                         const bool *wanted, enum source_detail detail,
                                         struct inline_chain *chains)
{
    struct inquiry inquiry = {.detail = detail, .chains = chains};
    AUTO_KEY_POOL KEY_POOL(struct binary *) binaries = {0};
    for (uint32_t location = 0; location < count; location++) {
        const struct location_symbol *place = &locations->by_location.items[location];
        if (!place->binary || (wanted && !wanted[location]))
            continue;
        uint32_t index = key_pool_intern(&binaries, &place->binary);
        vector_extend(&inquiry.jobs, binaries.count);
        struct binary_job *job = &inquiry.jobs.items[index];
        job->binary = place->binary;
        vector_push(&job->questions, (struct question){place->address, location});
    }
    vector_sort(&inquiry.jobs, compare_busiest_first);
    parallel_for(inquiry.jobs.count, ask_binary, &inquiry);
    vector_deinit(&inquiry.jobs);
    return interrupt_check();
}
