/* A call graph that is small enough to draw, for `dot` and the pictures made from it. */
#pragma once

#include "analysis/graph/ranking.h"
#include "report/report.h"

struct call_graph_node {
    /* The number by which edges refer to this node. In a tree, one function can have several
     * nodes. */
    uint32_t id;
    struct function_row function;
};

struct call_graph_edge {
    struct edge edge;
    const char *cycle; /* the kind of cycle that it is part of, or NULL */
    bool is_in_false_cycle;
};

struct call_graph_report {
    struct report report;
    const char *title;
    VECTOR(struct call_graph_node) nodes;
    VECTOR(struct call_graph_edge) edges;
};

/* With `as_tree`, a function gets a node for each path that leads to it. */
MUST_CHECK struct error *call_graph_report_create(struct report **report, struct query query,
                                                  struct trim_settings trim, bool as_tree);
