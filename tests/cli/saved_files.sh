#!/usr/bin/env bash
# Files as people really save them: packed, piped, joined, under a log, or of another kind altogether.
source "$(dirname "$0")/../format_helpers.sh"
# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

write_stacks() {
  printf '%s\n' 'main;parse 30' 'main;render 70' >stacks
}

# About 5 MB, which is past what is kept in memory.
write_long_stacks() {
  awk 'BEGIN { for (i = 0; i < 200000; i++) print "main;serve;function_" i % 100 " 1" }' >stacks
}

test_each_compression_is_read_from_files_and_pipes_whole_joined_or_cut() {
  require_programs xz zstd
  write_long_stacks
  local packer
  for packer in gzip zstd xz; do
    $packer -1 <stacks >packed
    expect_totals packed count/count=200000
    expect_totals <(cat packed packed) count/count=400000
    { cat packed && head -c 20 packed; } >cut-short
    expect_damaged cut-short 200000
  done
}

test_a_long_pipe_leaves_no_file_and_needs_no_folder() {
  write_long_stacks
  mkdir temporary
  TMPDIR=$PWD/temporary expect_totals <(cat stacks) count/count=200000
  expect_nothing "$(ls -A temporary)"
  TMPDIR=$PWD/absent expect_totals <(cat stacks) count/count=200000
}

test_a_log_above_the_profile_is_left_out_and_named() {
  write_stacks
  printf '%s\n' 'events: Ir' fn=main '1 100' >calls
  local file
  for file in stacks calls; do
    { printf '%s\n' 'Profiling process 48213' 'nohup: ignoring input' && cat $file; } >logged
    top_of logged
    expect_json .total 100
    expect_match err 'left out: "Profiling process 48213'
  done
  { echo 'nohup: ignoring input' && cat calls && printf '?\n1 1\n'; } >logged
  expect_refused logged 'line 5: '
}

test_a_root_with_blanks_in_its_name_is_no_log() {
  printf '%s\n' 'GC Thread 5' 'GC Thread;mark 7' >stacks
  expect_totals stacks count/count=12
  expect_empty err
}

test_a_zeroed_block_is_refused_and_a_zeroed_end_is_damage() {
  write_stacks
  { cat stacks && printf 'main;cu' && head -c 4096 /dev/zero; } >at-the-end
  expect_damaged at-the-end 100
  { cat at-the-end && cat stacks; } >in-the-middle
  expect_refused in-the-middle 'line 3: .*NUL bytes'
}

test_joined_profiles_that_cannot_be_summed_are_refused() {
  local map=('MAPPED_LIBRARIES:' '1000-5000 r-xp 00000000 00:00 1 /absent/program')
  printf '%s\n' 'heap profile: 1: 8 [1: 8] @ heapprofile' '1: 8 [1: 8] @ 0x1010' "${map[@]}" >heap
  printf '%s\n' '3 1010' '' "${map[@]}" | "$TOOLS/write_cpu_profile" 10000 >cpu
  local file
  { clock_event && sample 0x10; } | write_perf_data file >perf.data
  for file in heap cpu perf.data; do
    cat $file $file >joined
    expect_refused joined 'another profile follows the first'
  done
}

test_a_cut_inside_a_go_frame_or_a_thread_shows() {
  printf '%b' '--- contention:\n5 2 @ 0x11\n#\t0x10\tmain.wai' >block
  expect_damaged block 5
  printf '%b' '--- Thread 7f01 (name: a/1) stack: ---\n  PC: 0x10: f\n' \
    '--- Thread 7f02 (name: b/2) stack: ---\n  PC: 0x' >threads
  expect_damaged threads 1
}

test_folded_frames_with_lines_or_tiers_are_one_function() {
  printf '%s\n' 'run (a.py:20);work (a.py:7) 30' 'run (a.py:21);work - a.py:8 20' \
    'M.f_[0] 1' 'M.f_[1] 2' 'M.f_[j] 3' 'peer (10.0.0.1:80) 4' >stacks
  top_of stacks
  expect_rows 'work=50/50 M.f=6/6 peer (10.0.0.1:80)=4/4 run=0/50'
  top_of stacks 'list work'
  expect_json '.functions[].lines[] | select(.flat > 0) | "\(.line)=\(.flat)"' '7=30 8=20'
}

test_folded_counts_may_have_a_decimal_comma() {
  printf '%s\n' 'main;a 30,5' 'main;b 10,25' >stacks
  expect_totals stacks count/count=40.75
  echo 'main;c 1,234' >>stacks
  expect_refused stacks 'line 3: .*decimals or thousands'
}

test_folded_names_may_end_in_numbers_or_offsets_or_be_indented() {
  printf '%s\n' 'main;Worker 1 30' 'main;Worker 2 70' >stacks
  top_of stacks
  expect_rows 'Worker 2=70/70 Worker 1=30/30 main=0/100'
  printf '%s\n' 'ns::submit(int, long)+0xbf 5' 'kmalloc+0x3f6 25' >stacks
  expect_totals stacks count/count=30
  printf '%s\n' '    main+30;    work+12 4' '    main+35 3' >stacks
  expect_totals stacks count/count=7
}

test_perf_script_under_a_log_unindented_or_with_source() {
  printf '%b\n' 'app 7 1.5: 100 cycles:' '\t400 leaf (/app)' '\t500 main (/app)' '' >sample
  { echo 'Step 1: recording 5 times' && cat sample sample; } >logged
  { cat sample && echo '|2  void leaf(void) {}' && cat sample && echo '[ perf record: Woken up 1 times ]'; } >asides
  cat sample sample | tr -d '\t' >unindented
  local file
  for file in logged asides unindented; do
    expect_totals $file cycles/count=200
    top_of $file
    expect_rows 'leaf=200/200 main=0/200'
  done
}

test_callgrind_lines_without_costs_and_an_undefined_callee() {
  printf '%s\n' 'events: Ir' 'fn=(1) main' 'bb=0x10 2 300' ln=2 '2 70' rec=1 'frfn=(2) start' \
    'cfn=(9)' 'calls=1 0' '2 30' 'fn=(2)' '1 30' >calls
  top_of calls
  expect_row main '70 100'
  expect_row start '30 30'
}

test_xdebug_has_units_appends_runs_and_ends_in_a_summary() {
  printf '%s\n' '' '==== NEW PROFILING FILE ====' 'version: 1' 'creator: xdebug 3.3.1 (PHP 8.3.0)' \
    'events: Time_(10ns) Memory_(bytes)' 'fl=(1) a.php' 'fn=(1) {main}' '1 250 64' 'summary: 250 64' >run
  cat run run >runs
  expect_totals runs 'Time_(10ns)/10ns=500 Memory_(bytes)/bytes=128'
  head -n -1 runs >killed
  expect_damaged killed 500
}

test_gmon_in_the_layout_of_bsd() {
  local size
  for size in 4 8; do
    {
      words $size 0x1000 0x1008 && words 4 $((2 * size + 28)) 0x51879 100 0 0 0
      words 2 3 4 && words $size 0x1000 0x1004 5
    } >gmon.out
    px --json -symbolize=none -c info gmon.out
    expect_json '.sample_types[].total' '7 70000000'
    expect_no_match err 'cut short'
  done
}

test_a_file_that_is_known_and_not_read_is_named() {
  write_stacks
  tar cf archive stacks
  expect_refused archive 'it is a tar archive.*tar xf'
  local start name
  while IFS='|' read -r start name; do
    printf '%b' "$start" >file
    expect_refused file "it is .*$name"
  done <<'END'
go 1.22 trace\0\0\0|go tool trace
v8-version,11,3\n|node --cpu-prof
Nettrace\024|dotnet-trace convert
Flat profile:\n\nEach sample counts as 0.01 seconds.\n|gmon.out
PK\03\04|unzip
BZh91AY&SY|bzcat
MZ\0\0\0PE\0\0|Windows
\xcf\xfa\xed\xfe|Mach-O
PERFFILE|old format
END
}

run_tests
