#include "base/brackets.h"

#include "base/compiler.h"
#include "base/limits.h"
#include "base/slice.h"

/* Longest first. */
static const char *const operator_symbols[] = {
    "<<=", ">>=", "<=>", "->*", "()", "[]", "<<", ">>", "<=", ">=", "->", "==",   "!=", "&&",
    "||",  "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\"", "<",  ">",
    "+",   "-",   "*",   "/",   "%",  "&",  "|",  "^",  "~",  "!",  "=",  ",",
};

bool is_identifier_byte(char byte)
{
    char lower = (char)(byte | ' ');
    return (lower >= 'a' && lower <= 'z') || is_digit(byte) || byte == '_' || byte == '$' ||
           (unsigned char)byte > 0x7f;
}

const char *operator_end(const char *text, const char *at)
{
    if (*at != 'o' || !string_starts_with(at, "operator") ||
        (at > text && (is_identifier_byte(at[-1]) || at[-1] == '.')))
        return NULL;
    const char *symbol = at + strlen("operator");
    if (is_identifier_byte(*symbol))
        return NULL;
    /* LLVM's demangler writes the instance of operator< for int as "operator<<int>". */
    if (string_starts_with(symbol, "<<") && is_identifier_byte(symbol[2]))
        return symbol + 1;
    for (size_t i = 0; i < ARRAY_LENGTH(operator_symbols); i++) {
        if (string_starts_with(symbol, operator_symbols[i]))
            return symbol + strlen(operator_symbols[i]);
    }
    return symbol;
}

static const char *plain_bracket_end(const char *opener)
{
    const char pair[] = {*opener, (char)(*opener == '(' ? ')' : *opener == '[' ? ']' : '}'), '\0'};
    size_t depth = 0;
    for (const char *at = opener; at && depth <= LIMIT_BRACKET_NESTING;
         at = strpbrk(at + 1, pair)) {
        if (*at == *opener)
            depth++;
        else if (--depth == 0)
            return at + 1;
    }
    return NULL;
}

/* The length of the operator at `at` if its < or > is not a bracket; otherwise 0. Template
 * arguments may hold expressions, such as "(a)<(b)", and Rust's may hold "->". */
static size_t comparison_length(const char *at)
{
    if (at[0] == '-' && at[1] == '>')
        return 2;
    if (at[0] == '<' && (at[-1] == ')' || at[1] == '='))
        return at[1] == '<' || at[1] == '=' ? 2 : 1;
    return at[0] == '>' && at[1] == '=' ? 2 : 0;
}

static const char *angle_bracket_end(const char *text, const char *opener)
{
    size_t depth = 1;
    /* Counts each < that was skipped as a comparison. These count towards the nesting limit,
     * because the caller may yet try each one as an opening bracket. */
    size_t passed_over = 0;
    for (const char *at = opener + 1; at && *at && depth + passed_over <= LIMIT_BRACKET_NESTING;) {
        const char *after_operator = operator_end(text, at);
        size_t comparison = comparison_length(at);
        if (after_operator) {
            at = after_operator;
        } else if (comparison) {
            passed_over += *at == '<';
            at += comparison;
        } else if (*at == '(' || *at == '[' || *at == '{') {
            at = plain_bracket_end(at);
        } else {
            depth += *at == '<';
            if (*at++ == '>' && --depth == 0)
                return at;
        }
    }
    return NULL;
}

const char *bracket_end(const char *text, const char *opener)
{
    return *opener == '<' ? angle_bracket_end(text, opener) : plain_bracket_end(opener);
}
