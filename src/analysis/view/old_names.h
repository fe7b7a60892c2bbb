/* Former names, until their last users have moved. */
#pragma once

#include "symbols/resolution.h"
#include "symbols/source_frames.h"

#define view_node_of_step view_node_of_frame
#define view_frame_of_step view_real_frame
#define view_outermost_step view_outermost_frame
#define steps_recurse view_call_is_recursive
#define view_path view_stack
#define view_made_up_root view_synthetic_root
#define graph_node(graph, node) graph_view_node(graph, node)
#define vertex graph_node
#define branch tree_node
#define graph_has_vertex graph_shows_node
#define graph_mark_vertices graph_mark_nodes
#define find_matching_vertices find_matching_nodes
#define code_piece function_range
#define assembly_piece_has assembly_range_has
#define measure_source measured_input
