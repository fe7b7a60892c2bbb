/* The state of `browse`: a place in the profile, and four tabs that show it. This header is private
 * to browse/. */
#pragma once

#include "base/regex.h"
#include "browse/list.h"
#include "browse/time_strip.h"
#include "render/code_lines.h"
#include "report/call_tree.h"
#include "report/callers.h"
#include "report/diff.h"
#include "report/source_listing.h"
#include "shell/request.h"

enum tab_id { TAB_FLAME, TAB_TREE, TAB_FUNCTIONS, TAB_SOURCE, TAB_COUNT };

/* What Backspace goes back to, with the options. It holds keys, which outlast the reports. */
struct place {
    enum tab_id tab;
    bool is_bottom_up;
    bool is_unfolded;
    uint64_t function; /* the key of the selected node; 0 for none */
    uint64_t path;     /* the key of the tree's row through which that was selected */
    uint64_t zoom;     /* that of the row that fills the flame graph; 0 for none */
    /* The selected node's name, and a pattern that selects only it. Both are in browser.texts. */
    const char *name;
    const char *pattern;
};

struct visit {
    struct place place;
    struct options options;
};

/* The tree of the flame graph and of the call tree. */
struct tree_state {
    struct report *report; /* NULL until it is needed */
    const struct call_tree_report *rows;
    uint32_t selected; /* an index into the tree's nodes, like `zoom`; NO_ID for none */
    uint32_t zoom;

    int64_t *lefts;
    size_t top_depth; /* of the first line of the flame graph */
    struct area area;

    bool *is_open;   /* by node */
    id_vector shown; /* the nodes whose ancestors are all open */
    struct list list;
};

enum function_pane { PANE_FUNCTIONS, PANE_CALLERS, PANE_CALLEES, FUNCTION_PANE_COUNT };

struct functions_state {
    struct report *callers;             /* NULL until it is needed */
    struct report *diff;                /* against a base, this gives the list */
    const struct callers_row *selected; /* or NULL */
    struct list lists[FUNCTION_PANE_COUNT];
    enum function_pane pane;
};

struct source_line {
    const struct source_section *section;
    const struct source_row *row; /* NULL for the file's name, or for the section's problem */
    bool is_problem;
};

struct source_state {
    uint64_t function; /* the key for which these were made */
    struct report *source, *assembly;
    char *why_no_source, *why_no_code; /* each is NULL if there is some */
    VECTOR(struct source_line) lines;
    struct code_lines code;
    struct list source_list, code_list;
    bool is_in_code;
};

struct search {
    struct buffer text;
    struct regex *regex; /* NULL if the text is no valid expression */
};

enum mode { MODE_BROWSING, MODE_SEARCHING, MODE_ASSIGNING, MODE_CHOOSING_TIME, MODE_HELP };

struct browser {
    struct request *request; /* its options are those of the session meanwhile */
    struct screen screen;
    enum mode mode;
    struct place place;
    VECTOR(struct visit) history;
    struct blob_pool texts;
    struct search search;
    struct buffer typed; /* after the colon */

    /* Shown until the next key. */
    struct buffer message;
    enum style message_style;

    /* Of the profile as a whole. They outlast changes of filters. */
    bool has_overview;
    struct buffer verdict;
    bool is_trusted;
    struct time_strip strip;

    struct tree_state tree;
    struct functions_state functions;
    struct source_state source;
    bool hides_code;
    bool is_damaged; /* something else may have written to the terminal */
    bool has_ended;
};

struct tab {
    const char *title;
    const char *keys; /* its own, for the last line: "Enter zoom|s source" */
    /* Makes the reports that it lacks, and puts its cursor on the place. */
    struct error *(*enter)(struct browser *browser);
    /* The report whose header is shown. */
    const struct report *(*report)(const struct browser *browser);
    void (*draw)(struct browser *browser, struct area area);
    /* Writes the line on what is selected. */
    void (*describe)(const struct browser *browser, struct pen *pen);
    /* Takes the keys and clicks that are not the same in all tabs. It may change the place. */
    void (*handle)(struct browser *browser, struct event event);
    /* Selects the heaviest match of the search or, with `is_next`, the one after the selected.
     * Fails if there is none. */
    bool (*find)(struct browser *browser, bool is_next);
};

extern const struct tab flame_tab, tree_tab, functions_tab, source_tab;
extern const struct tab *const tabs[TAB_COUNT];

/* Makes the node the selected one, in the place. */
void browser_select(struct browser *browser, const struct report *report,
                    const struct report_node *node);

/* Adds the place and the options to the history. */
void browser_remember(struct browser *browser);

void browser_go_back_to(struct browser *browser, const struct visit *visit);

/* Makes these the options of the request and of the session, and drops what they outdate. */
void browser_use_options(struct browser *browser, const struct options *options);
void browser_drop_reports(struct browser *browser);

/* Acts on a key or a click. The reports that it has dropped are still to be made again. */
MUST_CHECK struct error *browser_handle(struct browser *browser, struct event event);

/* Shows the selected function in another tab. */
void browser_go_to(struct browser *browser, enum tab_id tab);

PRINTF_LIKE(3) void browser_say(struct browser *browser, enum style style, const char *format, ...);

/* Says the report's first warning. Passes on `error`, the result of making it, and destroys the
 * report in that case. */
MUST_CHECK struct error *browser_take_report(struct browser *browser, struct error *error,
                                             struct report **report);

bool search_matches(const struct search *search, const struct report_node *node);

/* How a node's name is shown. */
struct paint paint_of_node(const struct browser *browser, const struct report *report,
                           const struct report_node *node);

/* The columns that the report's figures take. */
size_t figure_width(const struct report *report);

enum { PERCENT_WIDTH = sizeof "<0.01%" - 1 };

/* The columns of a comparison: before, after, and the change. */
void write_change_headings(struct pen *pen, const struct report *report);
void write_change(struct pen *pen, const struct report *report, struct change change);

/* Draws the whole screen. */
void browser_draw(struct browser *browser);

/* The tab whose title is at the click, or TAB_COUNT. */
enum tab_id tab_at(struct event event);

void tree_state_deinit(struct tree_state *tree);
void functions_state_deinit(struct functions_state *functions);
void source_state_deinit(struct source_state *source);
