/* Reports as data, read the way a view other than the renderers would read them. */
#include <stdio.h>
#include <unistd.h>

#include "base/output_file.h"
#include "report/call_tree.h"
#include "report/callers.h"
#include "report/top.h"
#include "shell/dispatch.h"
#include "shell/request.h"
#include "unit.h"

static int load_stacks(void **state)
{
    char path[] = P_tmpdir "/report-XXXXXX";
    CLEANUP(descriptor_close) int descriptor = mkstemp(path);
    const char *stacks = "main;parse;lex 5\nmain;print;lex 2\nmain;print 1\n";
    assert_no_error(descriptor_write(descriptor, slice_of(stacks)));
    struct session *session = *state = NEW(struct session);
    session_init(session);
    AUTO_FREE char *load = string_format("load %s", path);
    struct error *error = execute_text(session, load);
    unlink(path);
    assert_no_error(error);
    return 0;
}

static int end_session(void **state)
{
    session_deinit(*state);
    free(*state);
    return 0;
}

static struct request request_with_focus(struct session *session, const char *focus)
{
    struct request request = {.session = session, .options = session->options};
    request.options.focus = focus;
    return request;
}

static const struct top_report *top_of(struct request *request, size_t most_rows)
{
    struct trim_settings trim = {.node_count = most_rows};
    assert_no_error(top_report_create(&request->report, request_query(request), trim));
    return (const struct top_report *)request->report;
}

static uint64_t key_of_lex(struct session *session)
{
    CLEANUP(request_deinit) struct request request = request_with_focus(session, "");
    const struct top_report *top = top_of(&request, SIZE_MAX);
    assert_string_equal(top->rows[0].node->name, "lex");
    return top->rows[0].node->key;
}

TEST(a_key_finds_its_function_in_a_later_report)
{
    uint64_t lex = key_of_lex(*state);
    CLEANUP(request_deinit) struct request request = request_with_focus(*state, "print");
    assert_no_error(
        peek_report_create(&request.report, request_query(&request), "print", SORT_FLAT));
    const struct callers_row *print = ((const struct callers_report *)request.report)->rows;
    assert_int_equal(print->callees.items[0].node->key, lex);
    assert_int_equal(print->callees.items[0].value, 2);
    assert_int_not_equal(print->function.node->key, lex);
}

TEST(the_rows_of_a_tree_have_keys_of_their_own)
{
    CLEANUP(request_deinit) struct request request = request_with_focus(*state, "");
    struct tree_settings settings = {.most_nodes = SIZE_MAX};
    assert_no_error(
        call_tree_report_create(&request.report, request_query(&request), settings, NULL));
    const struct call_tree_report *tree = (const struct call_tree_report *)request.report;
    assert_int_equal(tree->tree.nodes.count, 5);
    const struct tree_node *under_parse = &tree->tree.nodes.items[2];
    const struct tree_node *under_print = &tree->tree.nodes.items[4];
    assert_int_equal(call_tree_function(tree, under_parse)->key, key_of_lex(*state));
    assert_int_equal(call_tree_function(tree, under_print)->key, key_of_lex(*state));
    assert_int_not_equal(under_parse->key, under_print->key);
}

TEST(a_report_says_what_it_leaves_out)
{
    CLEANUP(request_deinit) struct request request = request_with_focus(*state, "");
    const struct top_report *top = top_of(&request, 2);
    assert_int_equal(top->row_count, 2);
    assert_true(top->report.is_trimmed);
    assert_string_equal(top->report.trimmed_note, "Showing 2 of 4 rows");
}

TEST(warnings_and_header_lines_are_notes)
{
    CLEANUP(request_deinit) struct request request = request_with_focus(*state, "zzzz");
    const struct report *report = &top_of(&request, SIZE_MAX)->report;
    assert_int_equal(report->notes.count, 3);
    assert_int_equal(report->notes.items[0].kind, NOTE_WARNING);
    assert_string_equal(report->notes.items[0].text, "no function matches 'zzzz'");
    assert_int_equal(report->notes.items[2].kind, NOTE_HEADER);
    assert_string_equal(report->notes.items[2].text, "Filters: focus=zzzz (leaving 0, 0%)");
}

TEST(figures_have_the_digits_that_they_can_support)
{
    struct amounts time = {unit_find("ns"), .divisor = 1};
    assert_string_equal(amount_text(&time, 943890000).text, "944ms");
    assert_string_equal(amount_text(&time, 1887000000).text, "1.89s");
    assert_string_equal(amount_text(&time, -10000000).text, "-10ms");
    time.shown = unit_find("us");
    assert_string_equal(amount_text(&time, 943890120).text, "943890.12us");

    struct amounts counts = {.divisor = 1};
    assert_string_equal(amount_text(&counts, 9999).text, "9999");
    assert_string_equal(amount_text(&counts, -123456).text, "-123,456");
    assert_string_equal(amount_text(&counts, INT64_MAX).text, "9,223,372,036,854,775,807");
    counts.is_rounded = true;
    assert_string_equal(amount_text(&counts, 12345678901).text, "12.3G");
    assert_string_equal(amount_text(&counts, 999999).text, "1.00M");

    assert_string_equal(share_text(0.48132).text, "48.1%");
    assert_string_equal(share_text(0.9999).text, "99.9%");
    assert_string_equal(share_text(0.00042).text, "0.04%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_have_the_digits_that_they_can_support),
        cmocka_unit_test(a_key_finds_its_function_in_a_later_report),
        cmocka_unit_test(the_rows_of_a_tree_have_keys_of_their_own),
        cmocka_unit_test(a_report_says_what_it_leaves_out),
        cmocka_unit_test(warnings_and_header_lines_are_notes),
    };
    return cmocka_run_group_tests(tests, load_stacks, end_session);
}
