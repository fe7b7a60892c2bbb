#include "render/coverage_report.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "render/text.h"

enum { BAR_WIDTH = 20, MOST_ROOTS = 3, MOST_CULPRITS = 3, WIDEST_NAME = 32, INDENT = 2 };

enum { EXCESS_DIVISOR = 5 }; /* samples that exceed the CPU time by a fifth are not by chance */

#define SOUND_SHARE 0.98
#define MINOR_SHARE 0.005

static const char *const stack_class_names[STACK_CLASS_COUNT] = {
    "complete", "truncated", "broken", "skipped", "unknown",
};

static const char *const leaf_class_names[LEAF_CLASS_COUNT] = {
    "named", "no_symbol", "missing_binary", "generated", "unmapped",
};

static const char *const certainty_names[] = {"certain", "likely", "possible"};

struct sections {
    struct table table;
    bool has_unicode;
    const char *heading; /* for the next row, after which it is spent */
};

static int compare_findings(const void *a, const void *b, void *findings)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    const struct finding *all = findings;
    int result = COMPARE(second == FINDING_DAMAGED_FILE, first == FINDING_DAMAGED_FILE);
    if (!result)
        result = COMPARE(all[second].share, all[first].share);
    return result ? result : COMPARE(first, second);
}

static void order_findings(const struct coverage *coverage, id_vector *kinds)
{
    for (uint32_t kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (coverage->findings[kind].is_found)
            vector_push(kinds, kind);
    }
    vector_sort_with(kinds, compare_findings, coverage->findings);
}

static void add_row(struct sections *sections, const char *name, const struct amounts *amounts,
                    int64_t value, enum style style)
{
    AUTO_BUFFER struct buffer text = {0};
    text_add_shortened(&text, slice_of(name), WIDEST_NAME);
    table_add(&sections->table, STYLE_HEADING, sections->heading);
    table_add(&sections->table, STYLE_PLAIN, buffer_text(&text));
    table_add_amount(&sections->table, amounts, STYLE_PLAIN, value);
    buffer_clear(&text);
    buffer_repeat(&text, sections->has_unicode ? "█" : "#",
                  (size_t)lround(fmin(amount_share(amounts, value), 1) * BAR_WIDTH));
    table_add(&sections->table, style, buffer_text(&text));
    table_end_row(&sections->table);
    sections->heading = "";
}

/* The first class is the good one. */
static void add_classes(struct sections *sections, const struct amounts *amounts,
                        const char *const *names, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        enum style style = strings_equal(names[i], "unknown") ? STYLE_FAINT : STYLE_BAD;
        if (values[i])
            add_row(sections, names[i], amounts, values[i], i == 0 ? STYLE_GOOD : style);
    }
}

static void add_roots(struct sections *sections, const struct coverage *coverage,
                      const struct amounts *amounts)
{
    size_t count = coverage->roots.sums.count;
    size_t shown = count > MOST_ROOTS + 1 ? MOST_ROOTS : count;
    int64_t rest = coverage->total;
    for (size_t i = 0; i < shown; i++) {
        const struct named_value *root = &coverage->roots.sums.items[i];
        add_row(sections, root->name, amounts, root->value, STYLE_FAINT);
        rest -= root->value;
    }
    AUTO_FREE char *others = string_format("%zu others", count - shown);
    if (shown < count)
        add_row(sections, others, amounts, rest, STYLE_FAINT);
}

static void add_time(struct sections *sections, const struct coverage *coverage)
{
    int64_t missing = coverage->expected_time - coverage->sampled_time;
    struct amounts time = {unit_find("ns"), .divisor = 1, .total = coverage->expected_time};
    if (!coverage->knows_time) {
        table_add_line(&sections->table, STYLE_PLAIN,
                       "Time    not checked: this profile holds none");
    } else if (!coverage->expected_time) {
        table_add_line(&sections->table, STYLE_PLAIN,
                       "Time    not checked: set cputime= to the run's user plus system time");
    } else {
        add_row(sections, "sampled", &time, coverage->sampled_time, STYLE_GOOD);
        if (missing > 0)
            add_row(sections, "missing", &time, missing, STYLE_BAD);
        else if (-missing > coverage->expected_time / EXCESS_DIVISOR)
            table_add_line(
                &sections->table, STYLE_BAD,
                "        more than cputime: is that of this run, and of all its threads?");
    }
}

static void write_verdict(struct output *output, const struct coverage *coverage,
                          const struct amounts *amounts)
{
    const struct finding *findings = coverage->findings;
    double share = coverage_share(coverage);
    bool may_lack_time =
        findings[FINDING_SUSPECT_RATE].is_found || findings[FINDING_OUTSIDE_HISTOGRAM].is_found;
    bool is_in_doubt =
        findings[FINDING_DAMAGED_FILE].is_found || (may_lack_time && !coverage->expected_time);
    output_styled(output, STYLE_HEADING, "Verdict: ");
    if (coverage->total == 0) {
        output_line(output, STYLE_BAD, "the profile holds no samples");
        return;
    }
    output_line(output, share >= SOUND_SHARE && !is_in_doubt ? STYLE_GOOD : STYLE_BAD,
                "%s of the %s can be trusted (%s)%s", share_text(share).text,
                coverage->recorded_share < 1 ? "run" : "profile",
                amount_text(amounts, coverage->trusted).text,
                is_in_doubt ? ", but it may lack much" : "");
    AUTO_FREE char *total = describe_total(&coverage->view->measure, amounts);
    output_line(output, STYLE_PLAIN, "Total: %s", total);
    if (coverage->counts_leaves_only)
        output_line(output, STYLE_PLAIN,
                    "The file cannot tell if stacks are whole, so only leaves count.");
}

static void write_culprits(struct output *output, const struct finding *finding,
                           const struct amounts *amounts)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_add_text(&text, finding->evidence);
    for (size_t i = 0; i < MIN(finding->culprits.sums.count, MOST_CULPRITS); i++) {
        const struct named_value *culprit = &finding->culprits.sums.items[i];
        buffer_add_text(&text, i ? ", " : " Most in: ");
        text_add_shortened(&text, slice_of(culprit->name), WIDEST_NAME);
        buffer_format(&text, " (%s)", percent_text(amounts, culprit->value).text);
    }
    output_indented(output, INDENT, buffer_text(&text));
}

static void write_finding(struct output *output, const struct coverage *coverage,
                          enum finding_kind kind, const struct amounts *amounts)
{
    const struct finding *finding = &coverage->findings[kind];
    output_styled(output, STYLE_HOT, finding_kind_name(kind));
    output_format(output, " (%s)", certainty_names[finding->certainty]);
    if (finding->value)
        output_format(output, ": %s, %s", amount_text(amounts, finding->value).text,
                      share_text(finding->share).text);
    if (finding->samples && kind == FINDING_LOST_SAMPLES)
        output_format(output, ", %" PRId64 " sample%s", finding->samples,
                      plural((uint64_t)finding->samples));
    else if (finding->samples && !coverage->view->measure.is_exact)
        output_format(output, ", %" PRId64 " of %" PRId64 " samples", finding->samples,
                      coverage->view->measure.count);
    output_format(output, "\n");
    write_culprits(output, finding, amounts);
    output_format(output, "%*s", INDENT, "");
    output_styled(output, STYLE_GOOD, "Cure: ");
    output_paragraph(output, INDENT + strlen("Cure: "), INDENT, finding->advice);
}

static void write_findings(struct output *output, const struct coverage *coverage,
                           const struct amounts *amounts)
{
    AUTO_VECTOR id_vector kinds = {0};
    AUTO_BUFFER struct buffer minor = {0};
    order_findings(coverage, &kinds);
    if (kinds.count)
        output_format(output, "\n");
    vector_foreach (kind, &kinds) {
        const struct finding *finding = &coverage->findings[*kind];
        if (finding->value && finding->share < MINOR_SHARE) {
            buffer_add_item(&minor, ", ", finding_kind_name(*kind));
            buffer_format(&minor, " %s", share_text(finding->share).text);
        } else {
            write_finding(output, coverage, *kind, amounts);
        }
    }
    if (minor.size)
        output_line(output, STYLE_FAINT, "Too small to matter: %s", buffer_text(&minor));
}

void write_coverage(struct output *output, const struct coverage *coverage,
                    const struct amounts *amounts)
{
    write_verdict(output, coverage, amounts);
    struct sections sections = {{.layout = "lLRRL"}, output->has_unicode, "Stacks"};
    add_classes(&sections, amounts, stack_class_names, coverage->stacks, STACK_CLASS_COUNT);
    sections.heading = "Leaves";
    add_classes(&sections, amounts, leaf_class_names, coverage->leaves, LEAF_CLASS_COUNT);
    sections.heading = "Roots";
    add_roots(&sections, coverage, amounts);
    sections.heading = "Time";
    add_time(&sections, coverage);
    table_write(&sections.table, output);
    table_deinit(&sections.table);
    write_findings(output, coverage, amounts);
}

static void put_named_sums(json_t *list, const struct named_sums *sums,
                           const struct amounts *amounts)
{
    vector_foreach (sum, &sums->sums) {
        json_t *entry = append_object(list);
        put_text(entry, "name", sum->name);
        put_amount(entry, "value", amounts, sum->value);
    }
}

static void put_findings(json_t *list, const struct coverage *coverage,
                         const struct amounts *amounts)
{
    AUTO_VECTOR id_vector kinds = {0};
    order_findings(coverage, &kinds);
    vector_foreach (kind, &kinds) {
        const struct finding *finding = &coverage->findings[*kind];
        json_t *entry = append_object(list);
        put_text(entry, "kind", finding_kind_name(*kind));
        put_amount(entry, "value", amounts, finding->value);
        put_integer_if(entry, "samples", finding->samples, finding->samples);
        put_text(entry, "certainty", certainty_names[finding->certainty]);
        put_text(entry, "evidence", finding->evidence);
        put_text(entry, "advice", finding->advice);
        put_named_sums(put_array(entry, "affected"), &finding->culprits, amounts);
    }
}

void put_coverage(json_t *report, const struct coverage *coverage, const struct amounts *amounts)
{
    put_text(report, "sample_type", coverage->view->measure.type);
    put_text(report, "unit", coverage->view->measure.unit);
    put_amount(report, "total", amounts, coverage->total);
    put_amount(report, "trusted", amounts, coverage->trusted);
    json_object_set_new(report, "percent", json_real(coverage_share(coverage) * 100));
    put_boolean(report, "leaves_only", coverage->counts_leaves_only);
    json_t *stacks = put_object(report, "stacks");
    for (size_t i = 0; i < STACK_CLASS_COUNT; i++)
        put_amount(stacks, stack_class_names[i], amounts, coverage->stacks[i]);
    json_t *leaves = put_object(report, "leaves");
    for (size_t i = 0; i < LEAF_CLASS_COUNT; i++)
        put_amount(leaves, leaf_class_names[i], amounts, coverage->leaves[i]);
    put_integer_if(report, "depth_limit", coverage->depth_limit, coverage->depth_limit);
    put_named_sums(put_array(report, "roots"), &coverage->roots, amounts);
    json_t *time = put_object(report, "time");
    put_integer_if(time, "sampled", coverage->knows_time, coverage->sampled_time);
    put_integer_if(time, "expected", coverage->expected_time, coverage->expected_time);
    put_integer(time, "lost_samples", coverage->lost_samples);
    put_findings(put_array(report, "findings"), coverage, amounts);
}
