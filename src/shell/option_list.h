/* Every option, in the order of `help`. Included with OPTION defined.
 * OPTION(name, type, default, example, choices in the order of their enum, group, help) */

OPTION(focus, pattern, "", "negaSearch", "", FILTERS, "keep only the samples with a matching frame")
OPTION(ignore, pattern, "", "malloc|free", "", FILTERS, "drop the samples with a matching frame")
OPTION(hide, pattern, "", "^std::", "", FILTERS,
       "remove matching frames; their flat goes to the caller")
OPTION(show, pattern, "", "^myapp::", "", FILTERS, "remove all frames but the matching ones")
OPTION(show_from, pattern, "", "^main$", "", FILTERS, "make the outermost matching frame the root")
OPTION(prune_from, pattern, "", "^malloc$", "", FILTERS,
       "make the innermost matching frame the leaf")

OPTION(tagfocus, text, "", "thread=worker", "", LABELS,
       "keep only the samples with a label like key=regex or key=1kb:4kb")
OPTION(tagignore, text, "", "bytes=:1kb", "", LABELS, "drop the samples with such a label")
OPTION(tagshow, text, "", "thread", "", LABELS, "show only the labels whose key matches")
OPTION(taghide, text, "", "tid", "", LABELS, "hide the labels whose key matches")
OPTION(tagroot, text, "", "thread", "", LABELS,
       "add the values of these keys, between commas, as roots")
OPTION(tagleaf, text, "", "bytes", "", LABELS, "add the values of these keys as leaves")

OPTION(granularity, choice, "functions", "lines",
       "functions filefunctions files lines addresses modules", NAMES,
       "what one row or box stands for")
OPTION(noinlines, boolean, "off", "on", "", NAMES,
       "count inlined code for the function that holds it")
OPTION(templates, boolean, "on", "off", "", NAMES,
       "keep the instances of templates and generics apart")
OPTION(overloads, boolean, "on", "off", "", NAMES,
       "keep overloads, and other functions of one name, apart")
OPTION(names, choice, "auto", "full", "auto full mangled", NAMES,
       "how names are spelt; auto is as short as still tells them apart")
OPTION(repair, boolean, "on", "off", "", NAMES,
       "put back a caller that a frame-pointer stack provably skipped")

OPTION(sample_index, text, "", "alloc_space", "", VALUES,
       "the sample type to report, by name or number")
OPTION(mean, boolean, "off", "on", "", VALUES,
       "divide by the first sample type, such as bytes by objects")
OPTION(unit, unit, "auto", "ms", "", VALUES, "show all values in one unit, such as ms or MB")
OPTION(divide_by, divisor, "1", "1000", "", VALUES, "divide all values by this")
OPTION(relative_percentages, boolean, "off", "on", "", VALUES,
       "take percentages of what the filters leave")
OPTION(normalize, boolean, "off", "on", "", VALUES, "scale the profile to the total of its base")
OPTION(drop_negative, boolean, "off", "on", "", VALUES, "leave out what shrank against the base")

OPTION(sort, choice, "flat", "cum", "flat cum", LAYOUT, "the order of rows")
OPTION(nodecount, count, "auto", "30", "", LAYOUT, "the most rows or boxes; 0 for all")
OPTION(nodefraction, number, "0.005", "0.02", "", LAYOUT,
       "in graphs and trees, drop functions below this share")
OPTION(edgefraction, number, "0.001", "0.01", "", LAYOUT, "in graphs, drop calls below this share")
OPTION(trim, boolean, "on", "off", "", LAYOUT, "trim graphs, trees and lists, and fold cold code")
OPTION(call_tree, boolean, "off", "on", "", LAYOUT, "draw a box for each path to a function")
OPTION(intel_syntax, boolean, "off", "on", "", LAYOUT,
       "disassemble x86 in Intel's syntax, not AT&T's")

OPTION(cputime, duration, "", "11m45.497s", "", CHECKS,
       "the CPU time that the run took, such as 11m45.497s")
OPTION(min_coverage, percentage, "", "95", "", CHECKS, "coverage fails below this percentage")
OPTION(max_regression, percentage, "", "2", "", CHECKS,
       "diff fails if a function grew by more than this percentage of the base")

OPTION(format, choice, "text", "json", "text json", SETUP, "the form of reports")
OPTION(binary_path, text, "", "build:/opt/debug", "", SETUP,
       "folders with binaries and debug files, between colons")
OPTION(sysroot, text, "", "/mnt/target", "", SETUP, "a copy of the profiled machine's files")
OPTION(kallsyms, text, "", "kallsyms.txt", "", SETUP,
       "a copy of the profiled machine's /proc/kallsyms")
OPTION(source_path, text, "", "../src", "", SETUP, "folders with source code, between colons")
OPTION(trim_path, text, "", "/build/worker", "", SETUP,
       "prefixes to take off source paths, between colons")
OPTION(symbolize, choice, "auto", "none", "auto none force", SETUP,
       "consult binaries where the profile has no names, never, or always")
OPTION(debuginfod, boolean, "off", "on", "", SETUP, "also ask the servers in DEBUGINFOD_URLS")
OPTION(cache, boolean, "on", "off", "", SETUP,
       "keep resolved symbols under $XDG_CACHE_HOME/pexplore")
