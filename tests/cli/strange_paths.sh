#!/usr/bin/env bash
# The paths and names in a profile or a binary are a stranger's: they block nothing, run nothing,
# write nothing and fetch nothing. binary_search.sh and matrix.sh put FIFOs for binaries and .dwo.
source "$(dirname "$0")/../format_helpers.sh"
source "$(dirname "$0")/../self_profile.sh"
# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

readonly REPORTS='top; coverage; binaries; lines; top'

# Like px, but a FIFO that is opened fails the test in the end, where it would else block it.
px_unblocked() {
  timeout 60 "$PEXPLORE" "$@" >out 2>err || fail "pexplore $* exited with $?: $(cat err)"
}

make_fifos() {
  local path
  for path; do
    mkdir -p "$(dirname "$path")"
    mkfifo "$path"
  done
}

test_debug_files_may_be_fifos() {
  build_matrix gcc -Wl,--build-id
  local id
  id=$(build_id_of program)
  split_debug_file program
  mv program.debug linked
  objcopy --add-gnu-debuglink=linked program
  rm linked
  make_fifos linked .debug/linked program.debug program.dwp ".build-id/${id:0:2}/${id:2}.debug" \
    ~/".debug/.build-id/${id:0:2}/${id:2}/debug"
  px_unblocked -c "$REPORTS" cpu.prof
  expect_match out '\[program\+0x'
}

test_a_shared_debug_file_may_be_a_fifo() {
  build_matrix gcc
  printf '%s\0%s' "$PWD/shared" 0123456789abcdefghij >section
  objcopy --add-section .gnu_debugaltlink=section program
  make_fifos shared
  px_unblocked -c "$REPORTS" cpu.prof
  expect_match err 'shared \(the dwz file\) is missing'
}

test_a_source_file_may_be_a_fifo_or_a_device() {
  make_fifos main.c
  printf '%s\n' 'events: Ir' "fl=$PWD/main.c" fn=main '1 5' fl=/dev/zero fn=endless '1 5' >profile
  px_unblocked -c 'list .' profile
  expect_match out main
}

test_perf_maps_and_kernel_symbols_may_be_fifos() {
  local id
  id=$(printf '%040d' 7)
  {
    clock_event
    echo "feature 2 u32:0 u16:1 u16:60 $(build_id_fields "$id" '[kernel.kallsyms]')"
    map_kernel 0xffff0000 0x1000 0xffff0000 '[kernel.kallsyms]_text'
    map 0x8000 0x1000 0 //anon
    sample 0x8010
    kernel_sample 0xffff0010
  } | write_perf_data file >perf.data
  make_fifos "perf-$PID.map" ~/".debug/[kernel.kallsyms]/$id/kallsyms" symbols
  px_unblocked -c "$REPORTS; kallsyms=symbols; top" perf.data
  expect_match out '\[kernel\]'
  expect_match out '\[anon'
}

test_a_part_of_a_recording_may_be_a_fifo() {
  { clock_event && finish_round && echo 'feature 24 1'; } | write_perf_data file >data
  make_fifos data.0
  expect_refused data 'data\.0'
}

# profile.proto lets a build id be any text. Usage: write_mapping PATH BUILD_ID
write_mapping() {
  local text
  printf '\x0a\x04\x08\x01\x10\x01\x12\x04\x08\x01\x10\x01\x22\x06\x08\x01\x10\x01\x18\x10'
  printf '\x1a\x0a\x08\x01\x10\x01\x18\x7f\x28\x02\x30\x03'
  for text in '' count "$@"; do
    words 1 0x32 ${#text} && printf %s "$text"
  done
}

test_a_build_id_is_no_path() {
  build_matrix gcc
  mkdir folder elsewhere
  mv program elsewhere
  make_fifos fifo
  local id
  for id in ../elsewhere/program ../elsewhere ../fifo ..; do
    write_mapping /absent/program "$id" >folder/profile
    px_unblocked -binary_path=folder -c "$REPORTS" folder/profile
    expect_match out 'recorded +/absent/program'
    expect_no_match out 'program does not fit'
  done
}

test_nothing_in_a_profile_is_run_written_or_fetched() {
  mkdir spies scene
  local program text
  for program in curl sh; do
    printf '#!/bin/bash\ntouch %q\n' "$PWD/scene/ran-$program" >spies/$program
    chmod +x spies/$program
  done
  cd scene || return
  # shellcheck disable=SC2016
  for text in '$(touch made)' '`touch made`' '| touch made' '> made' http://profile.invalid/a -; do
    write_mapping "$text" "$text" >mapping
    printf '%s\n' 'events: Ir' "ob=$text" "fl=$text" "fn=$text" '1 5' >names
    PATH=$PWD/../spies:$PATH px_unblocked -c "$REPORTS" mapping
    PATH=$PWD/../spies:$PATH px_unblocked -c "$REPORTS; functions; list .; dot; flame" names
    expect_match out '^digraph'
  done
  expect_equal "$(find . ~ -type f | sort | paste -sd ' ')" './err ./mapping ./names ./out'
}

run_tests
