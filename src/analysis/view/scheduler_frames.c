/* Every wait ends in the kernel's scheduler, which says nothing of what the thread waited for. So
 * those frames are dropped, and so is the way there from the interrupt that preempted a thread. */
#include "analysis/view/stages.h"
#include "base/memory.h"

static const char scheduler_functions[] =
    "^_*("
    "(perf_|trace_|traceiter_|bpf_trace_)\\w*sched\\w*|perf_(sw_event|tp_event|event_task)\\w*"
    "|(io_|preempt_|rt_mutex_)?schedule\\w*|(dynamic_)?cond_resched\\w*|(raw_|dynamic_)?irqentry_"
    "exit\\w*"
    "|switch_to\\w*|finish_task_switch\\w*|context_switch|prepare_task_switch"
    "|\\w*exit_to_user(_?mode)?\\w*|do_notify_resume|ret_to_user\\w*|retint_\\w+|ret_from_(intr|"
    "fork)\\w*"
    "|(asm_)?(sysvec_\\w+|common_interrupt|exc_\\w+)|do_syscall_64|entry_SYSCALL_64\\w*"
    "|el[01][th]?_(64_)?(irq|sync|svc|interrupt|da|ia)\\w*|arm64_preempt_schedule_irq|cpu_switch_to"
    ")($|\\.)";

/* By location. Kernel code without a name counts too: it tells no more than the scheduler does. */
static struct error *find_scheduler(const struct view *view, bool *is_scheduler)
{
    AUTO_REGEX struct regex *functions = NULL;
    TRY(regex_compile(scheduler_functions, &functions));
    const struct frames *frames = view->frames;
    for (uint32_t id = 0; id < frames_location_count(frames); id++) {
        uint32_t module = resolution_location(view->resolution, id)->module;
        if (view->inline_chains[id].count == 0 ||
            resolution_module(view->resolution, module)->kind != MODULE_KERNEL)
            continue;
        const struct frame *frame = &frames->all.items[view_outermost_frame(view, id)];
        const struct function *function = frames_function(frames, frame->function);
        is_scheduler[id] =
            resolution_symbol(view->resolution, id)->leaf_class != LEAF_NAMED ||
            regex_matches(functions, frames_string(frames, function->names[NAME_BARE]));
    }
    return regex_check(functions);
}

struct error *view_drop_scheduler_frames(struct view *view)
{
    AUTO_FREE bool *is_scheduler = NULL;
    vector_foreach (sample, &view->samples) {
        if (!is_waiting(sample->state))
            continue;
        if (!is_scheduler) {
            is_scheduler = NEW_ARRAY(bool, frames_location_count(view->frames));
            TRY(find_scheduler(view, is_scheduler));
        }
        for (; sample->depth > 1 && is_scheduler[sample->locations[0]]; sample->depth--)
            sample->locations++;
    }
    return NULL;
}
