#include "base/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/compiler.h"

enum { BAR_WIDTH = 30, FIRST_DRAW_NANOSECONDS = 400000000, REDRAW_NANOSECONDS = 100000000 };

struct progress progress_start(const char *activity)
{
    return (struct progress){
        .activity = activity,
        .next_draw = isatty(STDERR_FILENO) ? clock_now() + FIRST_DRAW_NANOSECONDS : 0,
    };
}

/* Whether it is time to draw. If so, the caller must. */
static bool take_turn(struct progress *progress)
{
    if (!progress->next_draw || clock_now() < progress->next_draw)
        return false;
    progress->is_drawn = true;
    progress->next_draw = clock_now() + REDRAW_NANOSECONDS;
    return true;
}

void progress_count_bytes(struct progress *progress, uint64_t bytes)
{
    if (take_turn(progress))
        fprintf(stderr, "\r%s %" PRIu64 " MB", progress->activity, bytes >> 20);
}

void progress_update(struct progress *progress, double fraction_done)
{
    if (!take_turn(progress))
        return;
    fraction_done = MIN(fraction_done, 1);
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < fraction_done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%s [%s] %3.0f%%", progress->activity, bar, 100 * fraction_done);
}

void progress_finish(struct progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}
