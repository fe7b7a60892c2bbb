# shellcheck shell=bash
# A check that the tests of several formats share.

# Takes the files to load. Only the line that names the filters, and the ids in `dot`, may differ.
expect_idle_filters_change_nothing() {
  local filters reports='top; top granularity=lines; top templates=off; tree; peek .; cycles
    calltree; flame; traces; binaries; folded; callgrind; dot'
  px -c "$reports" "$@"
  expect_match out '^digraph'
  sed -E 's/N[0-9]+/N/g' out >unfiltered
  for filters in ignore=zzzz focus=. hide=zzzz show=. prune_from=zzzz tagignore=zzzz; do
    px -c "$filters; $reports" "$@"
    expect_nothing "$(sed -E '/^Filters: /d; s/N[0-9]+/N/g; s/Filters: [^\\]*\\l//' out | diff unfiltered -)" "what $filters changes"
  done
}
