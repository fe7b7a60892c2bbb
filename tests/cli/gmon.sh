#!/usr/bin/env bash
source "$(dirname "$0")/../format_helpers.sh"
source "$(dirname "$0")/../idle_filters.sh"

# Four bins of three units each, and one arc. Takes the size of a pointer.
write_profile() {
  {
    printf gmon && words 4 1 0 0 0
    words 1 0 && words "$1" 0x1000 0x1018 && words 4 4 100 && printf 'seconds\0\0\0\0\0\0\0\0s'
    words 2 1 0 7 2
    words 1 1 && words "$1" 0x1000 0x1010 && words 4 5
  } >profile
}

test_every_pointer_size_and_byte_order_is_read() {
  local size
  for ORDER in little big; do
    for size in 4 8; do
      write_profile "$size"
      expect_totals profile samples/count=10 cpu/nanoseconds=100000000
    done
  done
}

test_exports_keep_the_period_of_ticks_that_are_divided() {
  write_profile 8
  px -c 'callgrind > calls; folded > stacks' profile
  expect_match calls 'Sample period: about 10000000$'
  expect_match stacks 'Sample period: about 10000000\] 0$'
}

test_a_cut_file_keeps_its_whole_bins() {
  write_profile 8
  head -c -23 profile >cut-short
  expect_damaged cut-short 80000000
}

test_an_unknown_record_is_refused_by_offset() {
  write_profile 8
  words 1 9 >>profile
  expect_refused profile 'at byte 90: '
}

test_corpus_figures() {
  require_shared
  px --json -c top "$CORPUS/chess/chess-pg" "$CORPUS/chess/gmon.out"
  expect_json .total 1960000000
  expect_json '.rows[:2][] | "\(.name) \(.flat) \(.calls)"' \
    'generateMoves 920000000 4465880 evaluate 910000000 7330343'
  px --json -c top "$CORPUS/calls/calls-pg" "$CORPUS/calls/gmon.out"
  expect_json '.rows[0] | [.name, .flat, .calls]' '["translate",2500000000,100]'
}

test_a_filter_that_keeps_everything_changes_no_report() {
  require_shared
  expect_idle_filters_change_nothing "$CORPUS/chess/chess-pg" "$CORPUS/chess/gmon.out"
  expect_idle_filters_change_nothing "$CORPUS/gprof/gmon-pie.out"
}

test_calls_are_not_called_exact_where_there_can_be_threads() {
  require_programs cc
  cat >program.c <<'END'
#include <pthread.h>
void *work(void *argument) { return argument; }
int main(void)
{
#ifdef THREADS
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
#endif
    return work(0) != 0;
}
END
  cc -pg -pthread -o program program.c && ./program
  px -top program gmon.out
  expect_no_match <(cat out err) threads
  cc -pg -pthread -DTHREADS -o program program.c && ./program
  px -c 'peek work' program gmon.out
  expect_match out '^Calls are not exact'
  px --json -top program gmon.out
  expect_match err 'call counts may be far too low'
  px -proto -output saved program gmon.out
  rm program
  px -top saved
  expect_match out '^Calls are not exact'
}

test_a_program_whose_functions_changed_places_is_refused() {
  require_programs cc
  cat >program.c <<'END'
#define STEP(name) __attribute__((noinline)) void name(void) { sink++; }
volatile int sink;
#ifdef REORDERED
STEP(rare) STEP(often)
#else
STEP(often) STEP(rare)
#endif
__attribute__((noinline)) void by_tail_call(void) { often(); }
int main(void)
{
    for (int i = 0; i < 9; i++) often();
    sink += sink * sink + sink / 3;
    rare();
    by_tail_call();
    return 0;
}
END
  cc -O2 -fno-ipa-icf -fno-toplevel-reorder -pg -o program program.c && ./program
  px --json -top program gmon.out
  expect_json '.rows[] | select(.name == "often").calls' 10
  cc -O2 -fno-ipa-icf -fno-toplevel-reorder -pg -DREORDERED -o program program.c
  px --json -top program gmon.out
  expect_match err 'program does not fit: its code cannot make'
  expect_no_match out 'often|rare'
}

run_tests
