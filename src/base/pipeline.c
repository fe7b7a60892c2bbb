#include "base/pipeline.h"

#include <pthread.h>
#include <stdbool.h>

#include "base/parallel.h"

struct flow {
    const struct pipeline *pipeline;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t started;
    size_t consumed;
    bool is_prepared[PIPELINE_WINDOW];
    struct error *error;
};

/* This and prepare_next are called with the lock held, and release it while they work. */

static void consume_next(struct flow *flow)
{
    size_t index = flow->consumed;
    pthread_mutex_unlock(&flow->lock);
    struct error *error = flow->pipeline->consume(flow->pipeline->context, index);
    pthread_mutex_lock(&flow->lock);
    flow->error = error;
    flow->is_prepared[index % PIPELINE_WINDOW] = false;
    flow->consumed++;
}

static void prepare_next(struct flow *flow)
{
    size_t index = flow->started++;
    pthread_mutex_unlock(&flow->lock);
    flow->pipeline->prepare(flow->pipeline->context, index);
    pthread_mutex_lock(&flow->lock);
    flow->is_prepared[index % PIPELINE_WINDOW] = true;
}

/* Only job 0 consumes; the other jobs prepare. Job 0 also prepares when it would otherwise wait, so
 * the pipeline works with a single thread too. */
static void work(void *context, size_t job)
{
    struct flow *flow = context;
    size_t count = flow->pipeline->count;
    pthread_mutex_lock(&flow->lock);
    while (!flow->error && (job == 0 ? flow->consumed : flow->started) < count) {
        if (job == 0 && flow->is_prepared[flow->consumed % PIPELINE_WINDOW]) {
            consume_next(flow);
            /* Waking a thread costs as much as preparing a small item, so the others are woken only
             * once half of the window is free. */
            if (flow->error || flow->started - flow->consumed <= PIPELINE_WINDOW / 2)
                pthread_cond_broadcast(&flow->changed);
        } else if (flow->started < MIN(count, flow->consumed + PIPELINE_WINDOW)) {
            prepare_next(flow);
            pthread_cond_broadcast(&flow->changed);
        } else {
            pthread_cond_wait(&flow->changed, &flow->lock);
        }
    }
    pthread_mutex_unlock(&flow->lock);
}

struct error *pipeline_run(const struct pipeline *pipeline)
{
    struct flow flow = {pipeline, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    parallel_for(MIN(pipeline->count, PIPELINE_WINDOW), work, &flow);
    pthread_cond_destroy(&flow.changed);
    pthread_mutex_destroy(&flow.lock);
    return flow.error;
}
