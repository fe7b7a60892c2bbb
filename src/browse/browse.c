/* The loop of `browse`, and the keys that are the same in all tabs. */
#include "browse/browse.h"

#include <unistr.h>

#include "base/interrupt.h"
#include "browse/browser.h"
#include "report/coverage.h"
#include "shell/assignment.h"

#define CONTROL(letter) ((letter)&0x1f)

static void drop_reports(struct browser *browser)
{
    tree_state_deinit(&browser->tree);
    functions_state_deinit(&browser->functions);
    source_state_deinit(&browser->source);
}

static void browser_deinit(struct browser *browser)
{
    screen_close(&browser->screen);
    drop_reports(browser);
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

/* The reports go first, as other options may replace the resolution that they point into. */
static void use_options(struct browser *browser, const struct options *options)
{
    struct request *request = browser->request;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (strings_equal(options->spelt[id], request->options.spelt[id]))
            continue;
        drop_reports(browser);
        browser->has_overview &= (option_table[id].traits & OPTION_IS_FILTER) || id == OPTION_sort;
    }
    request->options = request->session->options = *options;
}

static void go_back_to(struct browser *browser, const struct visit *visit)
{
    if (visit->place.is_bottom_up != browser->place.is_bottom_up ||
        visit->place.is_unfolded != browser->place.is_unfolded)
        tree_state_deinit(&browser->tree);
    use_options(browser, &visit->options);
    browser->place = visit->place;
}

static void go_back(struct browser *browser)
{
    if (browser->history.count)
        go_back_to(browser, &browser->history.items[--browser->history.count]);
    else
        browser_say(browser, STYLE_PLAIN, "There is nothing to go back to. q leaves.");
}

static struct error *set_option(struct browser *browser, enum option_id id, const char *value)
{
    struct options options = browser->request->options;
    TRY(option_set(&options, &browser->request->session->strings, &option_table[id], value));
    browser_remember(browser);
    use_options(browser, &options);
    return NULL;
}

/* Runs what was typed after the colon. */
static struct error *assign(struct browser *browser)
{
    struct session *session = browser->request->session;
    browser_remember(browser);
    drop_reports(browser);
    browser->is_damaged = true; /* by a progress bar, if binaries have to be read again */
    for (const char *rest = buffer_text(&browser->typed); *rest;) {
        CLEANUP(statement_deinit) struct statement statement = {0};
        TRY(statement_parse(&rest, &statement));
        const char *count;
        const struct command *command = statement.name && !statement.value
                                            ? command_find_counted(statement.name, &count)
                                            : NULL;
        browser->has_ended = command && strings_equal(command->name, "quit");
        if (command && !browser->has_ended)
            return error_create(ERROR_FAILED,
                                "`%s` is for the prompt; here, set options such as focus=NAME",
                                command->name);
        if (statement.name && !command)
            TRY(execute_assignment(session, &statement));
    }
    struct options options = session->options;
    use_options(browser, &options);
    return NULL;
}

static void find(struct browser *browser, bool is_next)
{
    if (browser->search.text.size && !tabs[browser->place.tab]->find(browser, is_next))
        browser_say(browser, STYLE_WARM, "No function here matches '%s'",
                    buffer_text(&browser->search.text));
}

static void compile_search(struct search *search)
{
    AUTO_FREE char *expression = string_format("(?i)%s", buffer_text(&search->text));
    regex_destroy(search->regex);
    search->regex = NULL;
    error_destroy(regex_compile(expression, &search->regex));
}

static void edit_line(struct buffer *line, uint32_t key)
{
    enum { LONGEST_CHARACTER = 4 };
    uint8_t bytes[LONGEST_CHARACTER];
    const uint8_t *start = (const uint8_t *)buffer_text(line);
    ucs4_t last;
    if (key == INPUT_BACKSPACE && line->size)
        buffer_resize(line, (size_t)(u8_prev(&last, start + line->size, start) - start));
    else if (key == CONTROL('u') || key == INPUT_ESCAPE)
        buffer_clear(line);
    else if (key >= ' ' && key < INPUT_NONE)
        buffer_add(line, (struct slice){(const char *)bytes,
                                        (size_t)MAX(u8_uctomb(bytes, key, sizeof bytes), 0)});
}

static struct error *handle_typing(struct browser *browser, struct event event)
{
    bool is_search = browser->mode == MODE_SEARCHING;
    struct buffer *line = is_search ? &browser->search.text : &browser->typed;
    if (event.key == INPUT_ENTER || event.key == INPUT_ESCAPE ||
        (event.key == INPUT_BACKSPACE && line->size == 0))
        browser->mode = MODE_BROWSING;
    edit_line(line, event.key);
    if (!is_search)
        return event.key == INPUT_ENTER && line->size ? assign(browser) : NULL;
    compile_search(&browser->search);
    if (event.key == INPUT_ENTER)
        find(browser, false);
    return NULL;
}

static struct error *handle_strip(struct browser *browser, struct event event)
{
    enum strip_outcome outcome = time_strip_handle(&browser->strip, event);
    browser->mode = outcome == STRIP_GOES_ON ? MODE_CHOOSING_TIME : MODE_BROWSING;
    if (outcome != STRIP_HAS_CHOSEN)
        return NULL;
    AUTO_FREE char *window = time_strip_choice(&browser->strip);
    return set_option(browser, OPTION_time, window);
}

static void start_choosing_time(struct browser *browser)
{
    if (browser->strip.slot_count == 0) {
        browser_say(browser, STYLE_WARM, "This profile has no time stamps");
        return;
    }
    time_strip_start_choosing(&browser->strip, &browser->request->options.time);
    browser->mode = MODE_CHOOSING_TIME;
}

/* Sets a filter to the selected function, or clears it if it is that already. */
static struct error *toggle_filter(struct browser *browser, enum option_id id)
{
    const char *pattern = browser->place.pattern ? browser->place.pattern : "";
    bool is_set = strings_equal(browser->request->options.spelt[id], pattern);
    return set_option(browser, id, is_set ? "" : pattern);
}

static struct error *ignore_selected(struct browser *browser)
{
    if (!browser->place.pattern)
        return NULL;
    AUTO_BUFFER struct buffer pattern = {0};
    buffer_add_text(&pattern, browser->request->options.ignore);
    buffer_add_item(&pattern, "|", browser->place.pattern);
    return set_option(browser, OPTION_ignore, buffer_text(&pattern));
}

/* Flips a member of the place that needs another tree. */
static void toggle_tree(struct browser *browser, bool *member)
{
    browser_remember(browser);
    *member = !*member;
    browser->place.zoom = 0;
    browser->place.tab = MIN(browser->place.tab, TAB_TREE);
    tree_state_deinit(&browser->tree);
}

static struct error *handle_press(struct browser *browser, struct event event)
{
    if (area_has(browser->strip.area, event))
        return handle_strip(browser, event);
    if (tab_at(event) < TAB_COUNT)
        browser->place.tab = tab_at(event);
    else
        tabs[browser->place.tab]->handle(browser, event);
    return NULL;
}

static struct error *handle_browsing(struct browser *browser, struct event event)
{
    struct place *place = &browser->place;
    const struct options *options = &browser->request->options;
    switch (event.key) {
    case 'f':
        return toggle_filter(browser, OPTION_focus);
    case 'i':
        return ignore_selected(browser);
    case 'm':
        return set_option(browser, OPTION_mine, options->mine ? "off" : "on");
    case 'o':
        return set_option(browser, OPTION_sort, options->sort == SORT_CUM ? "flat" : "cum");
    case INPUT_PRESS:
        return handle_press(browser, event);
    case 'q':
        browser->has_ended = true;
        break;
    case '?':
        browser->mode = MODE_HELP;
        break;
    case '\t':
    case INPUT_BACK_TAB:
        place->tab = (place->tab + (event.key == '\t' ? 1U : TAB_COUNT - 1)) % TAB_COUNT;
        break;
    case '1':
    case '2':
    case '3':
    case '4':
        place->tab = event.key - '1';
        break;
    case 's':
        browser_go_to(browser, TAB_SOURCE);
        break;
    case INPUT_BACKSPACE:
        go_back(browser);
        break;
    case '/':
    case INPUT_ESCAPE:
        buffer_clear(&browser->search.text);
        browser->mode = event.key == '/' ? MODE_SEARCHING : MODE_BROWSING;
        break;
    case ':':
        buffer_clear(&browser->typed);
        browser->mode = MODE_ASSIGNING;
        break;
    case 't':
        start_choosing_time(browser);
        break;
    case 'u':
        toggle_tree(browser, &place->is_bottom_up);
        break;
    case 'z':
        toggle_tree(browser, &place->is_unfolded);
        break;
    case CONTROL('l'):
        browser->is_damaged = true;
        break;
    default:
        if (event.key == 'n' && place->tab != TAB_SOURCE)
            find(browser, true);
        else
            tabs[place->tab]->handle(browser, event);
    }
    return NULL;
}

static uint32_t with_keys_of_vi(uint32_t key)
{
    static const uint32_t pairs[][2] = {
        {'h', INPUT_LEFT},
        {'j', INPUT_DOWN},
        {'k', INPUT_UP},
        {'l', INPUT_RIGHT},
        {'g', INPUT_HOME},
        {'G', INPUT_END},
        {CONTROL('b'), INPUT_PAGE_UP},
        {CONTROL('f'), INPUT_PAGE_DOWN},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
        if (pairs[i][0] == key)
            return pairs[i][1];
    }
    return key;
}

static struct error *handle(struct browser *browser, struct event event)
{
    if (event.key == INPUT_NONE ||
        (event.key == INPUT_RELEASE && browser->mode != MODE_CHOOSING_TIME))
        return NULL;
    buffer_clear(&browser->message);
    if (browser->mode == MODE_SEARCHING || browser->mode == MODE_ASSIGNING)
        return handle_typing(browser, event);
    event.key = with_keys_of_vi(event.key);
    if (browser->mode == MODE_CHOOSING_TIME)
        return handle_strip(browser, event);
    if (browser->mode == MODE_BROWSING)
        return handle_browsing(browser, event);
    browser->mode = MODE_BROWSING;
    return NULL;
}

/* An action that fails, or that Ctrl-C interrupts, is taken back. */
static struct error *act(struct browser *browser, struct event event)
{
    struct visit before = {browser->place, browser->request->options};
    size_t history_count = browser->history.count;
    struct error *error = handle(browser, event);
    if (!error)
        error = prepare(browser);
    if (!error)
        return NULL;
    interrupt_clear();
    browser->history.count = MIN(browser->history.count, history_count);
    go_back_to(browser, &before);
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
