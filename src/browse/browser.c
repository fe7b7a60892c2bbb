/* What the tabs share. */
#include "browse/browser.h"

#include "render/text_parts.h"

const struct tab *const tabs[TAB_COUNT] = {&flame_tab, &tree_tab, &functions_tab, &source_tab};

static const char *keep_text(struct browser *browser, const char *text)
{
    return blob_pool_text(&browser->texts, blob_pool_intern(&browser->texts, slice_of(text)));
}

/* A function's name with brackets is a pattern as it stands. Any other would also match longer
 * names. A file or a module is matched against paths, of which it is only the end. */
static void write_pattern(const struct report *report, const struct report_node *node,
                          struct buffer *pattern)
{
    const char *name =
        node->is_function && report->summary.has_files ? node->full_name : node->name;
    if ((node->is_function && strpbrk(name, "()[]{}<>")) ||
        (node->is_synthetic && name[0] == '[')) {
        buffer_add_text(pattern, name);
        return;
    }
    buffer_add_text(pattern, node->is_function || node->is_synthetic ? "^" : "");
    for (; *name; name++) {
        buffer_add_text(pattern, strchr("\\^$.|?*+()[]{}", *name) ? "\\" : "");
        buffer_add_byte(pattern, *name);
    }
    buffer_add_text(pattern, node->is_function || node->is_synthetic ? "$" : "\\b");
}

void browser_select(struct browser *browser, const struct report *report,
                    const struct report_node *node)
{
    AUTO_BUFFER struct buffer pattern = {0};
    write_pattern(report, node, &pattern);
    browser->place.function = node->key;
    browser->place.name = keep_text(browser, node->name);
    browser->place.pattern = keep_text(browser, buffer_text(&pattern));
}

void browser_remember(struct browser *browser)
{
    vector_push(&browser->history, (struct visit){browser->place, browser->request->options});
}

void browser_go_to(struct browser *browser, enum tab_id tab)
{
    if (tab == browser->place.tab)
        return;
    browser_remember(browser);
    browser->place.tab = tab;
}

void browser_drop_reports(struct browser *browser)
{
    tree_state_deinit(&browser->tree);
    functions_state_deinit(&browser->functions);
    source_state_deinit(&browser->source);
}

/* The reports go first, as other options may replace the resolution that they point into. */
void browser_use_options(struct browser *browser, const struct options *options)
{
    struct request *request = browser->request;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (strings_equal(options->spelt[id], request->options.spelt[id]))
            continue;
        browser_drop_reports(browser);
        browser->has_overview &= (option_table[id].traits & OPTION_IS_FILTER) || id == OPTION_sort;
    }
    request->options = request->session->options = *options;
}

void browser_go_back_to(struct browser *browser, const struct visit *visit)
{
    if (visit->place.is_bottom_up != browser->place.is_bottom_up ||
        visit->place.is_unfolded != browser->place.is_unfolded)
        tree_state_deinit(&browser->tree);
    browser_use_options(browser, &visit->options);
    browser->place = visit->place;
}

void browser_say(struct browser *browser, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_clear(&browser->message);
    buffer_vformat(&browser->message, format, arguments);
    va_end(arguments);
    browser->message_style = style;
}

struct error *browser_take_report(struct browser *browser, struct error *error,
                                  struct report **report)
{
    vector_foreach (note, &(*report)->notes) {
        if (note->kind == NOTE_WARNING && browser->message.size == 0)
            browser_say(browser, STYLE_WARM, "warning: %s", note->text);
    }
    if (error)
        report_destroy(report);
    return error;
}

/* As in patterns, template arguments and parameters count only if the text has brackets. */
bool search_matches(const struct search *search, const struct report_node *node)
{
    const char *text = buffer_text(&search->text);
    const char *name = strpbrk(text, "<([") || node->file ? node->name : node->bare_name;
    return text[0] &&
           (strcasestr(name, text) || (search->regex && regex_matches(search->regex, name)));
}

struct paint paint_of_node(const struct browser *browser, const struct report *report,
                           const struct report_node *node)
{
    return (struct paint){style_of_node(report, node),
                          .is_match = search_matches(&browser->search, node)};
}

size_t figure_width(const struct report *report)
{
    enum { USUAL_WIDTH = sizeof "10.0ms" - 1 };
    const struct amounts *amounts = &report->amounts;
    size_t width = strlen(amount_text(amounts, report->view.measure.magnitude).text);
    /* In a unit that the user chose, a smaller figure may have decimals that the total lacks. */
    size_t decimals = amounts->shown ? strlen(".00") : 0;
    return MAX(width + decimals, USUAL_WIDTH) + report->summary.has_base;
}

static const char noise_remark[] = "noise";

void write_change_headings(struct pen *pen, const struct report *report)
{
    pen_write_figure(pen, STYLE_HEADING, figure_width(report), "before");
    pen_write_figure(pen, STYLE_HEADING, figure_width(report), "after");
    pen_write_figure(pen, STYLE_HEADING, figure_width(report), "change");
    pen_write_figure(pen, STYLE_HEADING, strlen(noise_remark), "");
}

void write_change(struct pen *pen, const struct report *report, struct change change)
{
    const struct amounts *amounts = &report->amounts;
    int64_t amount = change_amount(change);
    const char *remark = change.significance == CHANGE_IS_NOISE ? noise_remark : "?";
    pen_write_figure(pen, STYLE_PLAIN, figure_width(report),
                     amount_text(amounts, change.before).text);
    pen_write_figure(pen, STYLE_PLAIN, figure_width(report),
                     amount_text(amounts, change.after).text);
    pen_write_figure(pen, style_of_change(change), figure_width(report),
                     change_text(amounts, amount).text);
    pen_write_figure(pen, STYLE_FAINT, strlen(noise_remark),
                     amount && change.significance != CHANGE_IS_SIGNIFICANT ? remark : "");
}
