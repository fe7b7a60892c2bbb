#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"

enum { FIRST_STACK_BYTES = 32 << 10, MOST_STACK_BYTES = 64 << 20, MESSAGE_BYTES = 256 };

struct regex {
    char *expression;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    unsigned most_steps;
    bool gave_up;
};

void regex_limit_steps(struct regex *regex, unsigned steps)
{
    regex->most_steps = steps;
    pcre2_set_match_limit(regex->limits, steps);
}

struct error *regex_compile(const char *expression, struct regex **regex)
{
    int failure;
    PCRE2_SIZE position;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, PCRE2_NEVER_UTF,
                                     &failure, &position, NULL);
    if (!code) {
        PCRE2_UCHAR message[MESSAGE_BYTES];
        pcre2_get_error_message(failure, message, sizeof message);
        return error_create(ERROR_FAILED, "bad pattern '%s': %s", expression, (char *)message);
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    *regex = NEW(struct regex);
    **regex = (struct regex){
        .expression = string_copy(expression),
        .code = code,
        .match = check_allocation(pcre2_match_data_create(1, NULL)),
        .limits = check_allocation(pcre2_match_context_create(NULL)),
        .stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, MOST_STACK_BYTES, NULL),
    };
    regex_limit_steps(*regex, LIMIT_PATTERN_STEPS);
    pcre2_jit_stack_assign((*regex)->limits, NULL, (*regex)->stack);
    return NULL;
}

bool regex_find(struct regex *regex, struct slice text, struct slice *match)
{
    if (regex->gave_up || interrupt_pending())
        return false;
    int result = pcre2_match(regex->code, (PCRE2_SPTR)text.data, text.size, 0, 0, regex->match,
                             regex->limits);
    regex->gave_up = result < 0 && result != PCRE2_ERROR_NOMATCH;
    if (result < 0)
        return false;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match);
    *match = slice_between(text.data + ends[0], text.data + ends[1]);
    return true;
}

bool regex_matches(struct regex *regex, const char *text)
{
    struct slice match;
    return regex_find(regex, slice_of(text), &match);
}

struct error *regex_check(const struct regex *regex)
{
    if (regex && regex->gave_up)
        return error_create(ERROR_FAILED, "pattern '%s' exceeds the backtracking limit of %u steps",
                            regex->expression, regex->most_steps);
    return interrupt_check();
}

void regex_destroy(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_jit_stack_free(regex->stack);
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex->expression);
    free(regex);
}

void regex_destroy_at(struct regex **regex)
{
    regex_destroy(*regex);
}
