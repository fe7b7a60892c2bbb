/* Every option. This file is included with OPTION defined:
 *
 *     OPTION(name, type, default, example, choices, traits, group, help)
 *
 * The type, the choices and the traits say how it behaves. A choice has the value of its position,
 * so the choices must match their enum. The example, the group, the help and the order of the rows
 * serve only `help` and the manual. */

OPTION(focus, pattern, "", "negaSearch", "", OPTION_IS_FILTER | OPTION_CLEARED_BY_COLON, FILTERS,
       "keep only the samples with a matching frame")
OPTION(ignore, pattern, "", "malloc|free", "", OPTION_IS_FILTER | OPTION_CLEARED_BY_COLON, FILTERS,
       "drop the samples with a matching frame")
OPTION(hide, pattern, "", "^std::", "", OPTION_IS_FILTER | OPTION_CLEARED_BY_COLON, FILTERS,
       "remove matching frames; their flat goes to the caller")
OPTION(show, pattern, "", "^myapp::", "", OPTION_IS_FILTER, FILTERS,
       "remove all frames but the matching ones")
OPTION(show_from, pattern, "", "^main$", "", OPTION_IS_FILTER, FILTERS,
       "make the outermost matching frame the root")
OPTION(prune_from, pattern, "", "^malloc$", "", OPTION_IS_FILTER, FILTERS,
       "make the innermost matching frame the leaf")
OPTION(mine, boolean, "off", "on", "", OPTION_IS_FILTER, FILTERS,
       "show only your own code; what libraries cost goes to their caller")
OPTION(libraries, pattern, "", "^util::", "", 0, FILTERS,
       "also take these functions, files or modules for libraries")
OPTION(own, pattern, "", "libengine", "", 0, FILTERS,
       "also take these for your own code, even if libraries= matches")

OPTION(tagfocus, label_filter, "", "thread=worker", "", OPTION_IS_FILTER | OPTION_CLEARED_BY_COLON,
       LABELS, "keep only the samples with a label like key=regex or key=1kb:4kb")
OPTION(tagignore, label_filter, "", "bytes=:1kb", "", OPTION_IS_FILTER | OPTION_CLEARED_BY_COLON,
       LABELS, "drop the samples with such a label")
OPTION(tagshow, label_pattern, "", "thread", "", 0, LABELS,
       "show only the labels whose key matches")
OPTION(taghide, label_pattern, "", "tid", "", 0, LABELS, "hide the labels whose key matches")
OPTION(tagroot, label_keys, "", "thread", "", 0, LABELS,
       "add the values of these keys, between commas, as roots")
OPTION(tagleaf, label_keys, "", "bytes", "", 0, LABELS, "add the values of these keys as leaves")

OPTION(time, window, "", "1s:2.5s", "", OPTION_SHOWS_IN_PROMPT | OPTION_CLEARED_BY_COLON, TIME,
       "keep only this window, such as 1s:2.5s, 500ms: or 10%:50%; or heap snapshot #3")
OPTION(base_time, window, "", "0:1s", "", OPTION_SHOWS_IN_PROMPT | OPTION_CLEARED_BY_COLON, TIME,
       "make this window of the same profiles the base")

OPTION(granularity, choice, "functions", "lines",
       "functions filefunctions files lines addresses modules packages", OPTION_TAKES_BARE_CHOICE,
       NAMES, "what one row or box stands for")
OPTION(noinlines, boolean, "off", "on", "", 0, NAMES,
       "count inlined code for the function that holds it")
OPTION(templates, boolean, "on", "off", "", 0, NAMES,
       "keep the instances of templates and generics apart")
OPTION(overloads, boolean, "on", "off", "", 0, NAMES,
       "keep overloads, and other functions of one name, apart")
OPTION(names, choice, "auto", "full", "auto full mangled", 0, NAMES,
       "how names are spelt; auto is as short as still tells them apart")
OPTION(repair, boolean, "on", "off", "", 0, NAMES,
       "put back a caller that a frame-pointer stack provably skipped")

OPTION(sample_index, sample_type, "", "alloc_space", "", 0, VALUES,
       "the sample type to report, by name or number; for top, several between commas")
OPTION(mean, boolean, "off", "on", "", 0, VALUES,
       "divide by the first sample type, such as bytes by objects")
OPTION(unit, unit, "auto", "ms", "", 0, VALUES, "show all values in one unit, such as ms or MB")
OPTION(divide_by, divisor, "1", "1000", "", 0, VALUES, "divide all values by this")
OPTION(relative_percentages, boolean, "off", "on", "", 0, VALUES,
       "take percentages of what the filters leave")
OPTION(normalize, boolean, "off", "on", "", 0, VALUES, "scale the profile to the total of its base")
OPTION(drop_negative, boolean, "off", "on", "", 0, VALUES, "leave out what shrank against the base")

OPTION(sort, choice, "flat", "cum", "flat cum", OPTION_TAKES_BARE_CHOICE, LAYOUT,
       "the order of rows")
OPTION(nodecount, count, "auto", "30", "", 0, LAYOUT, "the most rows or boxes; 0 for all")
OPTION(nodefraction, number, "0.005", "0.02", "", 0, LAYOUT,
       "in graphs and trees, drop functions below this share")
OPTION(edgefraction, number, "0.001", "0.01", "", 0, LAYOUT,
       "in graphs, drop calls below this share")
OPTION(trim, boolean, "on", "off", "", 0, LAYOUT,
       "trim graphs, trees and lists, and fold cold code")
OPTION(call_tree, boolean, "off", "on", "", 0, LAYOUT, "draw a box for each path to a function")
OPTION(intel_syntax, boolean, "off", "on", "", 0, LAYOUT,
       "disassemble x86 in Intel's syntax, not AT&T's")

OPTION(cputime, duration, "", "11m45.497s", "", 0, CHECKS,
       "the CPU time that the run took, such as 11m45.497s")
OPTION(min_coverage, percentage, "", "95", "", 0, CHECKS, "coverage fails below this percentage")
OPTION(max_regression, percentage, "", "2", "", 0, CHECKS,
       "diff fails if the total or a function grew by more than this percentage of the base")

OPTION(format, choice, "text", "json", "text json", OPTION_SURVIVES_RESET, SETUP,
       "the form of reports")
OPTION(binary_path, paths, "", "build:/opt/debug", "", OPTION_SURVIVES_RESET, SETUP,
       "folders with binaries and debug files, between colons")
OPTION(sysroot, path, "", "/mnt/target", "", OPTION_SURVIVES_RESET, SETUP,
       "a copy of the profiled machine's files")
OPTION(kallsyms, path, "", "kallsyms.txt", "", OPTION_SURVIVES_RESET, SETUP,
       "a copy of the profiled machine's /proc/kallsyms")
OPTION(source_path, paths, "", "../src", "", OPTION_SURVIVES_RESET, SETUP,
       "folders with source code, between colons")
OPTION(trim_path, paths, "", "/build/worker", "", OPTION_SURVIVES_RESET, SETUP,
       "prefixes to take off source paths, between colons")
OPTION(symbolize, choice, "auto", "none", "auto none force", OPTION_SURVIVES_RESET, SETUP,
       "consult binaries where the profile has no names, never, or always")
OPTION(debuginfod, boolean, "off", "on", "", OPTION_SURVIVES_RESET, SETUP,
       "also ask the servers in DEBUGINFOD_URLS")
OPTION(cache, boolean, "on", "off", "", OPTION_SURVIVES_RESET, SETUP,
       "keep resolved symbols under $XDG_CACHE_HOME/pexplore")
