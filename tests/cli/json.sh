#!/usr/bin/env bash
# JSON is for programs: it is whole, says what it leaves out, and never depends on the terminal.
source "$(dirname "$0")/../harness.sh"

# main calls step1 to step40, and stepN has N samples.
write_steps() {
  seq 40 | sed 's/.*/main;step& &/' >stacks
}

test_the_width_changes_nothing() {
  write_steps
  local width
  for width in 40 100 400; do
    COLUMNS=$width px --json -c 'flame; calltree; flame trim=off' stacks
    expect_json '.rows | length' '38 38 41'
  done
}

test_the_prompt_prints_the_same_as_a_script() {
  require_programs script
  write_steps
  px --json -c 'top; traces; raw; flame' stacks
  expect_json '(.rows // .traces // .samples) | length' '41 40 40 38'
  printf '%s\n' 'top; traces; raw; flame' quit |
    PAGER='' TERM=xterm script -qec "'$PEXPLORE' --json stacks" /dev/null >screen
  expect_match screen '\(pexplore\)'
  expect_equal "$(grep -ao '{"command.*}' screen)" "$(cat out)"
}

test_trimmed_is_there_only_where_rows_are_left_out() {
  "$TOOLS/random_profile" 1 300 >profile
  local command
  for command in top tree calltree traces tags raw 'list .'; do
    px --json -c "$command 1; $command trim=off" profile
    expect_json .trimmed 'true null'
  done
  px --json -c 'diff 1; diff' -diff_base profile profile
  expect_json .trimmed 'true null'
  printf '%s\n' 'a;b;a 1' 'c;d;c 1' >stacks
  px --json -c 'cycles 1; cycles 2' stacks
  expect_json .trimmed 'true null'
}

test_strings_are_ascii_and_give_every_character_back() {
  jq -n --arg name $'a"\\\t\001\177é€😀' '{shared: {frames: [{name: $name}]}, profiles: [{
    type: "sampled", unit: "none", startValue: 0, endValue: 1, samples: [[0]], weights: [1]}]}' >named
  px --json -top named
  expect_match out '"name":"a\\"\\\\\\t\\u0001\\u007F\\u00E9\\u20AC\\uD83D\\uDE00"'
  expect_json '.rows[0].name' $'a"\\\t\001\177é€😀'
}

test_a_command_that_fails_prints_its_warnings_and_no_object() {
  write_steps
  px_exits 1 --json -c 'peek step1 focus=nothing' stacks
  expect_match err "warning: no function matches 'nothing'"
  expect_empty out
}

# Starts a report of several megabytes into a FIFO, and interrupts it once its first byte is in `out`.
# The rest can be read from descriptor 3.
interrupt_long_report() {
  seq -f 'main;function%g 1' 50000 >stacks
  mkfifo pipe
  "$PEXPLORE" --json -top stacks >pipe 2>err &
  reporter=$!
  exec 3<pipe
  dd bs=1 count=1 status=none <&3 >out
  kill -INT "$reporter"
}

expect_interrupted() {
  local status=0
  wait "$reporter" || status=$?
  expect_equal "$status" 130 'the exit status'
  expect_match err interrupted
}

test_ctrl_c_leaves_no_half_object() {
  interrupt_long_report
  cat <&3 >>out
  expect_interrupted
  expect_equal "$(jq '.rows | length' out)" 50001
}

test_ctrl_c_does_not_wait_for_a_reader_that_has_stalled() {
  interrupt_long_report
  expect_interrupted
}

run_tests
