#!/usr/bin/env bash
# A prompt that lasts: through a thousand commands, and through files that change under it.
source "$(dirname "$0")/../harness.sh"
source "$(dirname "$0")/../self_profile.sh"
# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

# Types standard input at a prompt, and leaves the screen in `out`. It must end well.
type_at_prompt() {
  require_programs script
  { cat && echo quit; } | PAGER='' TERM=dumb SHELL=/bin/sh script -qec "'$PEXPLORE' $*" /dev/null >out ||
    fail "the prompt ended with status $?: $(tail -n 40 out)"
}

readonly ROUND=(
  top 'top 3 -cum outer -inner' 'top (' 'top nothing' coverage 'list worker' 'list nothing'
  'disasm outer' 'peek middle' tree calltree 'calltree -up' flame 'flame > flame.svg' cycles traces
  tags dot 'dot call_tree=on' 'proto > copy' 'proto > cpu.prof' 'folded >> /dev/null' callgrind raw
  'top | cat' 'top > /dev/full' binaries info profiles options 'help top' mistake 'load absent'
  'load cut-short' 'use 2' 'tags tagroot=tenant' 'use 1' 'base 1' diff 'base none' focus=worker
  lines 'top format=json' 'top hide=middle' binary_path=. top 'source commands' 'source absent'
  'top symbolize=none' reset
)

# shellcheck disable=SC2016
readonly MEASURE='help | echo $(grep VmRSS /proc/$PPID/status) $(ls /proc/$PPID/fd | wc -l) >> sizes'

# `script` loses input that is typed thousands of bytes ahead, and `quit` with it.
await_round() {
  local try
  for ((try = 0; try < 3000; try++)); do
    (($(wc -l <sizes) < $1)) || return 0
    sleep 0.02
  done
  return 1
}

# Under a sanitizer, a leak shows in the exit status.
test_a_thousand_commands_leak_nothing() {
  build_matrix gcc
  "$TOOLS/random_profile" 1 100 >random
  head -c 20 random >cut-short
  echo top >commands
  local round
  : >sizes
  for round in {1..22}; do
    printf '%s\n' "${ROUND[@]}" "$MEASURE"
    await_round "$round" || break
  done | type_at_prompt cpu.prof random
  expect_equal "$(wc -l <sizes)" 22
  local early late early_files late_files
  read -r _ early _ early_files < <(sed -n 2p sizes)
  read -r _ late _ late_files < <(tail -n 1 sizes)
  expect_equal "$late_files" "$early_files" 'open files'
  # The heap grows by huge pages.
  is_sanitized || ((late - early <= 2560)) || fail "it grew from $early to $late kB"
}

test_a_binary_that_shrinks_is_named_and_looked_for_again() {
  build_matrix gcc
  cp program whole
  type_at_prompt -cache=off cpu.prof <<'END'
top noinlines=on | truncate -s 100 program
lines; top > cut
help | cat whole > program
binary_path=.; top > again
END
  expect_match out 'program: it shrank or changed'
  expect_no_match cut inner
  expect_match again 'inner.*matrix.c:12'
}

test_a_debug_file_that_is_written_over_is_named() {
  build_matrix gcc -Wl,--build-id
  split_debug_file program
  px_exits 2 -c 'top | cat program > program.debug' -c 'lines; top' cpu.prof
  expect_match err 'program.debug: it shrank or changed'
}

test_a_binary_that_is_replaced_or_touched_serves_on() {
  build_matrix gcc
  px -cache=off -c 'top noinlines=on | touch program && rm program && echo new > program' \
    -c 'lines; top' cpu.prof
  expect_match out 'inner.*matrix.c:12'
}

test_stack_copies_that_are_gone_fail_until_they_are_loaded_again() {
  {
    event 1 0 $((WITH_CHAIN | WITH_COPY)) 0 0x1c0
    string_feature 6 x86_64
    map 0x1000 0x4000 0 /absent/program
    seq -f "$(raw_sample 2 0x1010 0 2 0x7008 0x7000 0x1010 8 %g 8)" 200
  } | write_perf_data file >perf.data
  cp perf.data whole
  type_at_prompt perf.data <<'END'
top | truncate -s 0 perf.data
repair=off; top > lost
load whole; use 2; top > again
END
  expect_match out 'perf.data: the file changed after it was loaded'
  [[ ! -e lost ]] || fail "a report was made of the lost stacks"
  expect_match again 'Total: 200 samples'
}

run_tests
