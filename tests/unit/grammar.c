#include "shell/grammar.h"

#include "base/buffer.h"
#include "unit.h"

/* Statements end in ";", words stand in <>, and a redirection follows its operator. */
static void assert_parses(const char *line, const char *expected)
{
    static const char *const operators[] = {"", " > ", " >> ", " | "};
    AUTO_BUFFER struct buffer text = {0};
    while (*line) {
        CLEANUP(statement_deinit) struct statement statement = {0};
        assert_no_error(statement_parse(&line, &statement));
        if (!statement.name)
            continue;
        buffer_add_text(&text, statement.name);
        if (statement.value)
            buffer_format(&text, "=<%s>", statement.value);
        vector_foreach (word, &statement.words)
            buffer_format(&text, " <%s>", word->text);
        buffer_format(&text, "%s%s;", operators[statement.redirection],
                      statement.redirection ? statement.target : "");
    }
    assert_string_equal(buffer_text(&text), expected);
}

static void assert_refused(const char *line)
{
    CLEANUP(statement_deinit) struct statement statement = {0};
    struct error *error = statement_parse(&line, &statement);
    assert_non_null(error);
    error_destroy(error);
}

TEST(statements_end_at_semicolons_and_comments)
{
    assert_parses("top 30 -cum foo -bar;; peek x # not; this",
                  "top <30> <-cum> <foo> <-bar>;peek <x>;");
    assert_parses("  # nothing", "");
    assert_parses("top a#b", "top <a#b>;");
}

TEST(output_is_redirected)
{
    assert_parses("top >a 5; top >> 'b c'", "top <5> > a;top >> b c;");
    assert_parses("top | awk '{ a; b }' | head; quit", "top | awk '{ a; b }' | head;quit;");
    assert_parses("list ^f< > out", "list <^f<> > out;");
}

TEST(pasted_names_survive)
{
    assert_parses("top vector<vector<int> >::push_back", "top <vector<vector<int> >::push_back>;");
    assert_parses("list operator<<; top > f", "list <operator<<>;top > f;");
    assert_parses("peek A::operator> | cat", "peek <A::operator>> | cat;");
    assert_parses("peek Ljava/lang/String;::length", "peek <Ljava/lang/String;::length>;");
    assert_parses("peek <[u8; 4] as Tr>::m", "peek <<[u8; 4] as Tr>::m>;");
    assert_parses("peek main::{lambda(int)#1} f\\(; top",
                  "peek <main::{lambda(int)#1}> <f\\(>;top;");
    assert_parses("top a|b \"c\\d #e\" f'g", "top <a|b> <c\\d #e> <f'g>;");
}

TEST(an_assignment_runs_to_the_semicolon)
{
    assert_parses("focus = a > b | c; top", "focus=<a > b | c>;top;");
    assert_parses("focus=; ignore='a; b' # why", "focus=<>;ignore=<a; b>;");
    assert_parses("focus=x //: as pprof prints it", "focus=<x>;");
    assert_parses("tagfocus=bytes=1kb:", "tagfocus=<bytes=1kb:>;");
}

TEST(what_is_incomplete_is_refused)
{
    assert_refused("top 'a");
    assert_refused("top >");
    assert_refused("top |");
    assert_refused("top > a > b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_end_at_semicolons_and_comments),
        cmocka_unit_test(output_is_redirected),
        cmocka_unit_test(pasted_names_survive),
        cmocka_unit_test(an_assignment_runs_to_the_semicolon),
        cmocka_unit_test(what_is_incomplete_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
