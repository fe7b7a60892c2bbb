#!/usr/bin/env bash
# Events that perf records once for each kind of core, in perf.data and in the text of perf script.
source "$(dirname "$0")/../harness.sh"
# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

readonly TYPES='.sample_types[] | "\(.type)=\(.total)"'
readonly CHOSEN='"\(.sample_type)=\(.total)"'

# write_both FILE NAME=PERIOD...: makes FILE.data and FILE.txt, with one sample for each event whose
# period is not 0.
write_both() {
  local file=$1 each
  shift
  {
    ID=0
    for each; do ((++ID)) && event 0 0 && name_event "${each%=*}"; done
    ID=0
    for each; do ((++ID)) && PERIOD=${each##*=} && { ((PERIOD == 0)) || raw_sample 2 0x1000; }; done
  } | write_perf_data pipe >"$file.data"
  for each; do
    ((${each##*=} == 0)) || printf 'app 7 1.0: %s %s:\n\t10 f (/app)\n\n' "${each##*=}" "${each%=*}"
  done >"$file.txt"
}

# expect_default RESULT NAME=PERIOD...
expect_default() {
  local file
  write_both perf "${@:2}"
  for file in perf.data perf.txt; do
    px --json -c top $file
    expect_json "$CHOSEN" "$1"
  done
}

test_every_spelling_of_an_event_adds_up_over_its_pmus() {
  expect_default cycles=3 cpu_atom/cycles/=1 cpu_core/cycles/=2
  expect_default cycles:Pu=7 cpu_atom/cycles/Pu=1 cpu_core/cycles/Pu=2 cpu_lowpower/cycles/Pu=4
  expect_default cycles:ppp=3 cpu_core/cycles:ppp/=1 cpu_atom/cycles:pp/=2 dummy:HG=0
  expect_default cycles:u=3 cpu_core/cycles:u/=1 cpu_atom/cpu-cycles/u=2
  expect_default cycles:P=3 armv8_cortex_a55/cycles/P=1 armv8_cortex_a76/cycles/P=2
  expect_default cycles=3 apple_icestorm_pmu/cycles/=1 apple_firestorm_pmu/cycles/=2
  expect_default mem-loads/ldlat=30/P=3 cpu_atom/mem-loads,ldlat=30/P=1 cpu_core/mem-loads,ldlat=30/P=2
  expect_default cpu/event=0x3c/=3 cpu_atom/event=0x3c/=1 cpu_core/event=0x3c/=2
}

test_events_that_differ_in_more_than_their_pmu_never_add_up() {
  expect_default cpu_atom/cycles/u=1 cpu_atom/cycles/u=1 cpu_core/cycles/k=2
  expect_default cpu_atom/cycles/=1 cpu_atom/cycles/=1 cpu_core/instructions/=2
  expect_default cycles/period=9/=1 cycles/period=9/=1 instructions/period=9/=2
  expect_default faults/no-inherit/=1 faults/no-inherit/=1 cs/no-inherit/=2
}

test_each_pmu_and_each_sum_can_be_selected() {
  write_both perf cpu_atom/cycles/P=1 cpu_atom/instructions/=10 cpu_core/cycles/P=2 cpu_core/instructions/=20
  local file
  for file in perf.data perf.txt; do
    px --json -c info $file
    expect_json "$TYPES" 'cpu_atom/cycles/P=1 cpu_atom/instructions/=10 cpu_core/cycles/P=2 cpu_core/instructions/=20 cycles:P=3 instructions=30'
    px --json -c 'top; top sample_index=0; top sample_index=cpu_core/cycles/P' \
      -c 'top sample_index=cpu_atom/cycles/; top sample_index=cycles; top sample_index=instructions' $file
    expect_json .total '3 1 2 1 3 30'
  done
}

test_the_first_event_is_the_default_even_if_its_first_pmu_has_no_samples() {
  write_both perf cpu_atom/cycles/=0 cpu_atom/instructions/=10 cpu_core/cycles/=2 cpu_core/instructions/=20
  px --json -c top perf.data
  expect_json "$CHOSEN" cpu_core/cycles/=2
}

test_an_event_in_two_groups_has_two_sums() {
  write_both perf cpu_atom/cycles/=1 cpu_atom/cycles/=10 cpu_core/cycles/=2 cpu_core/cycles/=20
  px --json -c info perf.data
  expect_json "$TYPES" 'cpu_atom/cycles/=1 cpu_atom/cycles/#2=10 cpu_core/cycles/=2 cpu_core/cycles/#4=20 cycles=3 cycles#6=30'
}

test_events_without_names_are_told_apart_by_the_pmu_in_their_config() {
  local layout
  for layout in '' pipe; do
    {
      ID=1 event 0 $((8 << 32)) && ID=2 event 0 $((4 << 32))
      echo 'feature 16 u32:1 u32:4 u32:16 text:cpu_core'
      for ID in 1 2; do PERIOD=$ID raw_sample 2 0x1000; done
    } | write_perf_data $layout >perf.data
    px --json -c info perf.data
    expect_json "$TYPES" 'pmu8/cycles/=1 cpu_core/cycles/=2 cycles=3'
  done
}

test_profiles_of_different_machines_merge_and_compare_by_whole_events() {
  write_both hybrid cpu_atom/cycles/P=1 cpu_core/cycles/P=2
  write_both pinned cpu_atom/cycles/P=0 cpu_core/cycles/P=10
  write_both server cpu/cycles/P=100
  write_both old cycles:ppp=1000
  write_both user cycles:u=1
  px -c 'proto >hybrid.proto' hybrid.data
  local hybrid
  for hybrid in hybrid.data hybrid.txt hybrid.proto; do
    px --json -c top $hybrid pinned.data server.txt old.data
    expect_json .total 1113
    px --json -c top old.txt $hybrid
    expect_json .total 1003
    px --json -c 'top; top sample_index=cpu_core/cycles/P' pinned.data $hybrid
    expect_json .total '13 12'
    px --json -c 'top' -diff_base=server.data $hybrid
    expect_json '[.rows[].flat] | add' -97
  done
  px_exits 2 -c top hybrid.data user.data
  expect_match err 'share no sample type'
}

test_a_recording_of_user_mode_alone_says_so_in_its_type() {
  local each
  for each in cycles=cycles:u cycles:u=cycles:u cycles:pp=cycles:upp cpu/cycles/=cpu/cycles/u; do
    { echo all-user && event 0 0 && name_event "${each%=*}" && raw_sample 2 0x1000; } |
      write_perf_data pipe >perf.data
    printf '# event : name = %s, size = 128, exclude_kernel = 1\napp 7 1.0: 1 %s: 10 f (/app)\n' \
      "${each%=*}" "${each%=*}" >perf.txt
    px --json -c 'top; load perf.txt; use 2; top' perf.data
    expect_json .sample_type "${each#*=} ${each#*=}"
  done
}

run_tests
