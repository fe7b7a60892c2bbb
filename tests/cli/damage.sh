#!/usr/bin/env bash
# Damaged copies of a valid file of each format, and the inputs that fuzzing has found faults with.
source "$(dirname "$0")/../format_helpers.sh"
source "$(dirname "$0")/../self_profile.sh"

# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

COPIES=24
! is_sanitized || COPIES=4

# Sets SEEDS to the folder of valid files.
write_seeds() {
  require_programs cc
  SEEDS=$FILE_FOLDER/seeds
  [[ -d $SEEDS ]] || "$SOURCE/tests/fuzz/write_seeds" "$SEEDS"
}

# Takes a file, and the sizes to cut it to.
expect_every_cut_to_show() {
  local size status
  for size in "${@:2}"; do
    head -c "$size" "$1" >cut-short
    status=0
    "$PEXPLORE" -c info cut-short >out 2>err || status=$?
    ((status == 2)) || { ((status == 0)) && grep -q 'is cut short' err; } ||
      fail "$1, cut to $size bytes, gave status $status and: $(cat err)"
  done
}

test_every_format_survives_damage() {
  write_seeds
  local format files=("$SEEDS"/encodings/*)
  while read -r format; do
    files+=("$SEEDS/$format"/*)
  done < <(sed -n 's/^FORMAT(\(.*\))$/\1/p' "$SOURCE/src/formats/format_list.h")
  "$SOURCE/tests/fuzz/damage_all" "$BUILD" "$COPIES" "${files[@]}" >counts || fail "$(cat counts)"
  expect_match counts '^warned [1-9]'
  expect_match counts '^refused [1-9]'
}

test_binaries_and_debug_files_survive_damage() {
  build_matrix gcc -Wl,--build-id
  local command=("$PEXPLORE" -cache=off -c 'coverage format=json; lines; top' cpu.prof)
  "${command[@]}" >out
  expect_match out 'inner.*matrix.c:12'
  "$TOOLS/damage" 1 $((COPIES * 2)) program "${command[@]}"
  split_debug_file program
  mkdir elsewhere
  mv program.debug elsewhere
  "$TOOLS/damage" 2 $((COPIES * 2)) elsewhere/program.debug "${command[@]}"
}

test_a_gzipped_profile_that_is_cut_anywhere_says_so() {
  "$TOOLS/random_profile" 1 30 >profile
  local size
  size=$(wc -c <profile)
  # shellcheck disable=SC2046
  expect_every_cut_to_show profile $(seq 1 97 "$size") $(seq $((size - 12)) $((size - 1)))
}

# Only a cut just after a round cannot be told from the end.
test_a_piped_recording_that_is_cut_between_records_says_so() {
  { clock_event && string_feature 6 x86_64 && sample 0x10 && sample 0x20 && finish_round; } |
    write_perf_data pipe >perf.data
  expect_totals perf.data cpu-clock/nanoseconds=2
  # shellcheck disable=SC2046
  expect_every_cut_to_show perf.data $(seq 8 8 $(($(wc -c <perf.data) - 1)))
}

test_a_cut_after_the_first_gzip_member_shows() {
  echo 'a;b 1' | gzip >member
  cat member member >members
  expect_totals members count/count=2
  expect_every_cut_to_show members $(($(wc -c <member) + 1))
}

test_an_inflated_export_that_is_cut_between_samples_says_so() {
  printf '%s\n' 'a;b 1' 'a;c 2' >stacks
  px -proto stacks
  gzip -d <out >profile
  expect_totals profile count/count=3
  # shellcheck disable=SC2046
  expect_every_cut_to_show profile $(seq $(($(wc -c <profile) - 20)) $(($(wc -c <profile) - 1)))
}

test_the_fuzz_targets_take_their_seeds_and_past_findings() {
  write_seeds
  local folder
  for folder in "$SEEDS"/* "$SOURCE"/tests/fuzz/regressions/*; do
    "$BUILD/objects/tests/fuzz/replay" "${folder##*/}" "$folder"/* >out 2>err ||
      fail "$folder: $(tail -n 40 err)"
  done
}

run_tests
