#!/usr/bin/env bash
# Recordings with known truth, end to end.
source "$(dirname "$0")/../harness.sh"

# Usage: on FILE COMMANDS [ARGUMENT...]
on() {
  require_shared
  px --json -c "$2" "$CORPUS/$1" "${@:3}"
}

test_chess_has_its_figures_in_every_report() {
  on chess/cpu.prof 'samples; focus=negaSearch; top30'
  expect_json '.rows[:6][] | "\(.name)=\(.flat)/\(.cum)"' \
    'generateMoves=249/249 evaluate=245/245 negaSearch=6/509 quiescenceSearch=6/434 unmakeMove=2/2 makeMove=1/1'
  on chess/cpu.prof 'samples; list evaluate; disasm evaluate'
  expect_json '.functions[0] | [.flat, ([(.lines // .instructions)[].flat] | add)]' '[245,245] [245,245]'
}

test_a_binary_that_is_named_once_serves_each_gmon_file() {
  require_shared
  mkdir before after
  cp "$CORPUS/chess/gmon.out" before
  cp "$CORPUS/chess/gmon.out" after
  px --json -c 'diff trim=off' -diff_base before/gmon.out "$CORPUS/chess/chess-pg" after/gmon.out
  expect_json '[(.rows | map(select(.before != .after)) | length), .base_total > 0]' '[0,true]'
  expect_empty err
}

test_cycles_has_one_true_cycle() {
  on cycles/cpu.prof 'samples; top'
  expect_row 'f<3>' '31 153'
  expect_row 'f<2>' '91 91'
  expect_row 'parse(int)' '24 122'
  expect_row 'parse(double)' '73 73'
  local file
  for file in cpu.prof callgrind.out; do
    on cycles/$file 'cycles isEven|^f$|^parse$|operator'
    expect_json '.cycles[] | [.kind, .members]' '["recursion",["isEven","isOdd"]]'
  done
  on cycles/cpu.prof 'templates=off; overloads=off; cycles'
  expect_json '.cycles[] | select(.kind == "merged_names").members' \
    '["f","g"] ["parse","helper"] ["geo::Log::operator<<"]'
}

test_no_caller_is_deleted() {
  on calls/cpu-one-path.prof 'samples; top'
  expect_row runBatch '0 638'
  expect_row main '0 638'
}

test_unnamed_samples_are_counted_by_cause() {
  on jit/cpu.prof 'samples; coverage'
  expect_json '[.leaves.generated, .leaves.no_symbol]' '[257,269]'
  on jit/cpu.prof 'samples; top' "$CORPUS/jit/libcodec-unstripped.so" "$CORPUS/jit/perf-16020.map"
  expect_row scramble '205 205'
  expect_row jit_hot '192 192'
}

test_missing_samples_are_found() {
  on chess/perf-lost.data coverage
  expect_json .time.lost_samples 782
  on chess/cpu-1000hz.prof coverage
  expect_json '.findings[].kind' suspect_rate
  on gprof/gmon-pie.out 'coverage cputime=2.436s' "$CORPUS/gprof/report-pie"
  expect_json '.findings[] | "\(.kind)=\(.value)"' 'missing_time=1246000000 outside_histogram=1246000000'
}

test_a_slower_build_is_compared_in_any_format() {
  on chess/cpu-slow.prof diff -diff_base "$CORPUS/chess/cpu.prof"
  expect_json '.rows[:2][] | [.name, .after - .before, .significant]' \
    '["evaluate",1560000000,true] ["generateMoves",36000000,false]'
  on chess/perf-fp.data diff -diff_base "$CORPUS/chess/cpu-1000hz.prof"
  expect_json '[.rows[:2][].significant]' '[true,true]'
}

test_samples_are_never_exported_as_calls() {
  require_programs callgrind_annotate
  on calls/cpu.prof 'callgrind > export'
  callgrind_annotate --tree=both export >annotated
  expect_match annotated '^2,768,000,000 .*PROGRAM TOTALS'
  expect_no_match annotated '629x|63x'
  px --json -top export
  expect_json '[.total, ([.rows[].calls] | unique[])]' '[2768000000,null]'
}

test_arcs_serve_every_report() {
  local file
  for file in callgrind.out gmon.out; do
    on chess/$file 'top; list ^nega; peek ^nega; top ^nega; calltree; callgrind > export' "$CORPUS/chess/chess-pg"
    expect_json '.estimated and ([(.rows // .functions)[].cum] | max) <= .total' 'true true true true true'
    px --json -top export
    expect_json '.rows[] | select(.name == "evaluate").calls > 100000' true
  done
  on chess/callgrind.out 'top; list ^nega; peek ^nega'
  expect_json '(.rows // .functions)[] | select(.name == "negaSearch").cum' '360703564 360703564 360703564'
}

test_every_report_works_on_every_public_file() {
  require_shared
  local file
  for file in $(public_files); do
    px -c 'top; tree; calltree; flame; cycles; dot; traces 3; tags; raw 3; coverage; binaries; info' \
      -c 'proto > p; folded > f; callgrind > c; base 1; diff' "$SHARED/public/$file"
    expect_match out '^Verdict'
    expect_match c '^events:'
  done
}

run_tests
