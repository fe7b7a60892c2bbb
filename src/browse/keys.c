/* The keys that are the same in all tabs, and the line that is typed after / or :. */
#include <unistr.h>

#include "browse/browser.h"
#include "shell/assignment.h"

#define CONTROL(letter) ((letter)&0x1f)

static void go_back(struct browser *browser)
{
    if (browser->history.count == 0) {
        browser_say(browser, STYLE_PLAIN, "There is nothing to go back to. q leaves.");
        return;
    }
    struct visit *visit = &browser->history.items[--browser->history.count];
    /* An option holds in all tabs, so undoing it leaves the user in the one they are in. */
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!strings_equal(visit->options.spelt[id], browser->request->options.spelt[id]))
            visit->place.tab = browser->place.tab;
    }
    browser_go_back_to(browser, visit);
}

static struct error *set_option(struct browser *browser, enum option_id id, const char *value)
{
    struct options options = browser->request->options;
    TRY(option_set(&options, &browser->request->session->strings, &option_table[id], value));
    browser_remember(browser);
    browser_use_options(browser, &options);
    return NULL;
}

/* Runs what was typed after the colon. */
static struct error *assign(struct browser *browser)
{
    struct session *session = browser->request->session;
    browser_remember(browser);
    browser_drop_reports(browser);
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
    browser_use_options(browser, &options);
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

/* The keys that set no option. */
static void handle_navigation(struct browser *browser, struct event event)
{
    struct place *place = &browser->place;
    switch (event.key) {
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
}

static struct error *handle_browsing(struct browser *browser, struct event event)
{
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
    default:
        handle_navigation(browser, event);
        return NULL;
    }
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

struct error *browser_handle(struct browser *browser, struct event event)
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
