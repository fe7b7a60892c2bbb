#include "shell/grammar.h"

#include "base/brackets.h"

struct parser {
    const char *line;
    const char *at;
    struct statement *statement;
};

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* A ; before :: is part of a Java name, as in "Ljava/lang/String;::length". */
static bool ends_statement(const char *at)
{
    return !*at || (*at == ';' && !string_starts_with(at + 1, "::"));
}

static bool starts_comment(const char *at)
{
    return *at == '#' || string_starts_with(at, "//:");
}

static void skip_blanks(struct parser *parser)
{
    while (is_blank(*parser->at))
        parser->at++;
    if (starts_comment(parser->at))
        parser->at += strlen(parser->at);
}

/* Skips one byte, or all of something that must not be split: an escape, the name of a C++
 * operator, or a pair of brackets. */
static const char *skip_token(const char *line, const char *at)
{
    if (*at == '\\' && at[1])
        return at + 2;
    const char *end = strchr("([{<", *at) ? bracket_end(line, at) : operator_end(line, at);
    /* In "top vector< > file" the > is a redirection. A closing > follows a space only in "> >". */
    if (end && *at == '<' && is_blank(end[-2]) && end[-3] != '>')
        end = NULL;
    return end ? end : at + 1;
}

static const char *keep(struct parser *parser, struct slice text)
{
    return arena_copy(&parser->statement->text, text);
}

static struct error *parse_word(struct parser *parser, struct word *word)
{
    const char *start = parser->at;
    if (is_quote(*start)) {
        const char *closing = strchr(start + 1, *start);
        if (!closing)
            return error_create(ERROR_FAILED, "a quote is not closed: %s", start);
        *word = (struct word){keep(parser, slice_between(start + 1, closing)), true};
        parser->at = closing + 1;
        return NULL;
    }
    while (!ends_statement(parser->at) && !is_blank(*parser->at))
        parser->at = skip_token(parser->line, parser->at);
    *word = (struct word){keep(parser, slice_between(start, parser->at)), false};
    return NULL;
}

static struct error *parse_value(struct parser *parser)
{
    /* A # straight after the = is part of the value. After a blank it starts a comment. */
    if (is_blank(*parser->at))
        skip_blanks(parser);
    const char *start = parser->at;
    const char *end = start;
    struct word word = {.text = ""};
    size_t count = 0;
    for (; !ends_statement(parser->at); count++) {
        TRY(parse_word(parser, &word));
        end = parser->at;
        skip_blanks(parser);
    }
    parser->statement->value = count > 1 ? keep(parser, slice_between(start, end)) : word.text;
    return NULL;
}

/* A ; inside the shell's quotes does not end the statement. */
static void parse_shell_command(struct parser *parser)
{
    const char *start = parser->at;
    while (!ends_statement(parser->at)) {
        const char *closing = is_quote(*parser->at) ? strchr(parser->at + 1, *parser->at) : NULL;
        if (closing)
            parser->at = closing + 1;
        else
            parser->at = *parser->at == '<' ? parser->at + 1 : skip_token(parser->line, parser->at);
    }
    parser->statement->target = keep(parser, slice_trim(slice_between(start, parser->at)));
}

static struct error *parse_redirection(struct parser *parser)
{
    struct statement *statement = parser->statement;
    if (statement->redirection)
        return error_create(ERROR_FAILED, "the output is redirected twice");
    if (*parser->at++ == '|') {
        statement->redirection = REDIRECT_PIPE;
        parse_shell_command(parser);
        return statement->target[0] ? NULL : error_create(ERROR_FAILED, "no command follows |");
    }
    statement->redirection = *parser->at == '>' ? REDIRECT_APPEND : REDIRECT_REPLACE;
    parser->at += *parser->at == '>';
    skip_blanks(parser);
    struct word file = {.text = ""};
    TRY(parse_word(parser, &file));
    statement->target = file.text;
    return file.text[0] ? NULL : error_create(ERROR_FAILED, "no file name follows >");
}

static struct error *parse_command(struct parser *parser)
{
    struct statement *statement = parser->statement;
    for (; !ends_statement(parser->at); skip_blanks(parser)) {
        struct word word = {0};
        if (statement->name && (*parser->at == '>' || *parser->at == '|')) {
            TRY(parse_redirection(parser));
            continue;
        }
        TRY(parse_word(parser, &word));
        if (statement->name)
            vector_push(&statement->words, word);
        else
            statement->name = word.text;
    }
    return NULL;
}

struct error *statement_parse(const char **line, struct statement *statement)
{
    *statement = (struct statement){0};
    struct parser parser = {*line, *line, statement};
    skip_blanks(&parser);
    const char *name_end = parser.at;
    while (is_identifier_byte(*name_end))
        name_end++;
    const char *equals = name_end + strspn(name_end, " \t");
    if (name_end > parser.at && *equals == '=') {
        statement->name = keep(&parser, slice_between(parser.at, name_end));
        parser.at = equals + 1;
        TRY(parse_value(&parser));
    } else {
        TRY(parse_command(&parser));
    }
    *line = parser.at + (*parser.at == ';');
    return NULL;
}

void statement_deinit(struct statement *statement)
{
    vector_deinit(&statement->words);
    arena_deinit(&statement->text);
}
