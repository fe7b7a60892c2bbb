#!/usr/bin/env bash
# Results never depend on the number of threads.
source "$(dirname "$0")/../harness.sh"

expect_same_with_threads() {
  local reports='top; tree; dot; cycles; calltree; coverage; folded'
  PEXPLORE_THREADS=1 px -c "$reports" -cache=off "$@"
  expect_match out '^Verdict'
  mv out alone
  PEXPLORE_THREADS=4 px -c "$reports" -cache=off "$@"
  cmp alone out
}

test_a_large_profile_is_split_among_threads() {
  "$TOOLS/random_profile" 1 40000 >profile
  expect_same_with_threads profile
}

test_many_files_are_read_side_by_side() {
  mkdir fleet
  local seed
  for seed in {1..100}; do "$TOOLS/random_profile" "$seed" 20 >"fleet/$seed"; done
  expect_same_with_threads fleet
}

test_binaries_are_read_side_by_side() {
  require_shared
  expect_same_with_threads "$CORPUS/jit/perf.data"
  expect_same_with_threads "$CORPUS/chess/perf-dwarf.data"
  expect_same_with_threads "$CORPUS/gprof/cpu.prof"
}

run_tests
