/* The loop of `browse`: make the reports that are needed, draw, and take a key. */
#include "browse/browse.h"

#include "base/interrupt.h"
#include "browse/browser.h"
#include "report/coverage.h"

static void browser_deinit(struct browser *browser)
{
    screen_close(&browser->screen);
    browser_drop_reports(browser);
    time_strip_deinit(&browser->strip);
    vector_deinit(&browser->history);
    blob_pool_deinit(&browser->texts);
    regex_destroy(browser->search.regex);
    buffer_deinit(&browser->search.text);
    buffer_deinit(&browser->typed);
    buffer_deinit(&browser->message);
    buffer_deinit(&browser->verdict);
}

static struct error *find_verdict(struct browser *browser)
{
    struct request *request = browser->request;
    AUTO_REPORT struct report *report = NULL;
    TRY(coverage_report_create(&report, request_query(request), request->options.cputime, -1));
    const struct coverage_report *result = (const struct coverage_report *)report;
    struct buffer *text = &browser->verdict;
    buffer_clear(text);
    buffer_format(text, "flat %s trusted; cum ", share_text(result->flat_share).text);
    if (result->coverage.why_cum_is_unchecked)
        buffer_add_text(text, "unchecked");
    else
        buffer_format(text, "%s%s trusted", result->coverage.has_unchecked_calls ? "<=" : "",
                      share_text(result->trusted_share).text);
    buffer_add_text(text, result->has_unknown_losses ? "; gaps" : "");
    browser->is_trusted = result->is_sound;
    return NULL;
}

/* Makes whatever the screen needs and lacks. */
static struct error *prepare(struct browser *browser)
{
    if (!browser->has_overview) {
        TRY(find_verdict(browser));
        time_strip_deinit(&browser->strip);
        browser->has_overview = true;
    }
    size_t width = browser->screen.curses ? browser->screen.width : browser->request->output.width;
    if (browser->strip.width != width)
        TRY(time_strip_init(&browser->strip, request_query(browser->request), width));
    return tabs[browser->place.tab]->enter(browser);
}

/* An action that fails, or that Ctrl-C interrupts, is taken back. */
static struct error *act(struct browser *browser, struct event event)
{
    struct visit before = {browser->place, browser->request->options};
    size_t history_count = browser->history.count;
    struct error *error = browser_handle(browser, event);
    if (!error)
        error = prepare(browser);
    if (!error)
        return NULL;
    interrupt_clear();
    browser->history.count = MIN(browser->history.count, history_count);
    browser_go_back_to(browser, &before);
    browser_say(browser, STYLE_BAD, "%s", error->message);
    error_destroy(error);
    return prepare(browser);
}

static struct error *run(struct browser *browser)
{
    TRY(prepare(browser));
    TRY(screen_open(&browser->screen, &browser->request->output));
    while (!browser->has_ended) {
        struct event event;
        /* Keys that come faster than frames, as over a slow line, share one frame. */
        if (!screen_read(&browser->screen, false, &event)) {
            browser_draw(browser);
            screen_read(&browser->screen, true, &event);
        }
        if (event.key == INPUT_CLOSED)
            return error_create(ERROR_FAILED, "the terminal has gone");
        /* Ctrl-C ends whatever was begun, and otherwise `browse` itself. */
        if (event.key == INPUT_INTERRUPT && browser->mode != MODE_BROWSING) {
            interrupt_clear();
            event.key = INPUT_ESCAPE;
        }
        TRY(interrupt_check());
        TRY(act(browser, event));
    }
    return NULL;
}

struct error *browse(struct request *request)
{
    struct session *session = request->session;
    if (!request->output.is_terminal)
        return error_create(ERROR_FAILED,
                            "browse needs a terminal; flame and calltree print what it shows");
    const struct options given = request->options;
    struct options kept = session->options;
    bool is_interactive = session->is_interactive;
    session->options = given;
    session->is_interactive = false; /* so that an assignment prints nothing */

    CLEANUP(browser_deinit) struct browser browser = {request, .place.is_unfolded = !given.trim};
    struct error *error = run(&browser);

    /* Options that follow the command's name are for this command only. */
    struct options changed = request->options;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        changed.is_given[id] = !strings_equal(changed.spelt[id], given.spelt[id]);
    options_override(&kept, &changed);
    session->options = kept;
    session->is_interactive = is_interactive;
    request->options = given;
    return error;
}
