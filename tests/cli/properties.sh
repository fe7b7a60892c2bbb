#!/usr/bin/env bash
# What holds for every profile, tried on random ones.
source "$(dirname "$0")/../harness.sh"
# shellcheck source=../every_format.sh
source "$SOURCE/tests/every_format.sh"

readonly SEEDS=(1 2 3 4 5 6 7 8)

# Every row of `top`, in a form that can be compared.
table_of() {
  px --json -top "$@"
  json '[.total, (.rows[] | [.full_name, .flat, .cum])]'
}

test_flat_adds_up_to_the_total_and_cum_never_exceeds_it() {
  local seed
  for seed in "${SEEDS[@]}"; do
    "$TOOLS/random_profile" "$seed" 300 >profile
    px --json -c 'top; lines; top; files; top; addresses; top; modules; top; functions; noinlines; top' profile
    expect_json '([.rows[].flat] | add) == .total and ([.rows[].cum] | max) <= .total' \
      'true true true true true true'
  done
}

test_focus_and_ignore_partition_the_total() {
  local seed
  for seed in "${SEEDS[@]}"; do
    "$TOOLS/random_profile" "$seed" 300 >profile
    px --json -c "top f$seed; top -f$seed" profile
    expect_equal "$(jq -s '.[0].total > 0 and ([.[].rows[].flat] | add) == .[0].total' out)" true
  done
}

test_stacks_leaves_and_roots_add_up_to_the_total() {
  local seed file files=()
  for seed in "${SEEDS[@]}"; do
    "$TOOLS/random_profile" "$seed" $((seed * 50)) >"profile$seed"
    files+=("profile$seed")
  done
  [[ ! -d $CORPUS ]] || files+=("$CORPUS"/*/*.{prof,data,heap,gz,out} "$SHARED"/public/perf-{data,script}/*)
  for file in "${files[@]}"; do
    px --json -coverage "$file"
    expect_equal "$(json '[([.stacks[]], [.leaves[]], [.roots[].value] | add // 0) - .total | fabs < 0.01] | all')" \
      true "$file"
  done
}

test_the_roots_of_a_tree_add_up_to_the_total() {
  "$TOOLS/random_profile" 1 500 >profile
  px --json -c 'trim=off; calltree; calltree -up' profile
  expect_json '([.rows[] | select(.depth == 0).cum] | add) == .total' 'true true'
}

test_a_huge_tree_is_cut_to_the_same_branches_as_a_whole_one() {
  "$TOOLS/random_profile" 1 50000 >profile
  px --json -c 'calltree -up nodefraction=0.002' profile
  local count
  count=$(json '.rows | length')
  mv out cut
  px --json -c "calltree -up nodefraction=0 $count" profile
  cmp cut out
}

test_merging_is_commutative_and_associative() {
  local seed
  for seed in 1 2 3; do "$TOOLS/random_profile" $seed 200 >"./$seed"; done
  px -c 'proto > 12' 1 2
  px -c 'proto > 23' 2 3
  local whole
  whole=$(table_of 1 2 3)
  expect_equal "$(table_of 3 1 2)" "$whole"
  expect_equal "$(table_of 12 3)" "$whole"
  expect_equal "$(table_of 1 23)" "$whole"
}

test_a_fleet_is_merged_in_parts_with_gnu_parallel() {
  require_programs parallel
  mkdir fleet parts
  local seed
  for seed in {1..12}; do "$TOOLS/random_profile" "$seed" 50 >"fleet/$seed"; done
  find fleet -type f | parallel -N 5 "$PEXPLORE" -proto -output 'parts/{#}.pb.gz' {} 2>/dev/null
  expect_equal "$(find parts -type f | wc -l)" 3
  expect_equal "$(table_of parts)" "$(table_of fleet)"
}

test_each_export_reads_back_the_same() {
  local seed format
  for seed in 1 2 3; do
    "$TOOLS/random_profile" $seed 300 >profile
    for format in proto folded callgrind; do
      px -c "$format -f1 > export" profile
      expect_equal "$(table_of export)" "$(table_of -ignore=f1 -relative_percentages profile)" "$format"
    done
  done
}

# Prints the seeds of every reader, and a random profile in each format that can be written.
some_profiles() {
  local seed format
  profiles_of_every_format
  for seed in 1 2; do
    "$TOOLS/random_profile" $seed 100 >"random$seed"
    echo "random$seed"
    for format in proto folded callgrind; do
      px -$format -output "random$seed.$format" "random$seed"
      echo "random$seed.$format"
    done
  done
}

test_in_every_format_a_filter_that_matches_nothing_changes_nothing() {
  local file filter
  for file in $(some_profiles); do
    px --json -c 'top; tree; calltree; traces' "$file"
    expect_match out '"rows"'
    mv out plain
    for filter in ignore=zzzz hide=zzzz prune_from=zzzz tagignore=zzzz; do
      px --json -c "$filter; top; tree; calltree; traces" "$file"
      cmp plain out || fail "$filter changes $file"
    done
  done
}

test_in_every_format_a_normalized_multiple_shows_no_change() {
  local file copies more
  RANDOM=1
  for file in $(some_profiles); do
    copies=("$file")
    for ((more = 1 + RANDOM % 6; more > 0; more--)); do copies+=("$file"); done
    px --json -diff -normalize -diff_base "$file" "${copies[@]}"
    expect_equal "$(json '[.total > 0, all(.rows[]; .before == .after)]')" '[true,true]' "$file"
  done
}

# Only the prompt goes on after an error.
test_in_every_format_a_failed_load_changes_nothing() {
  require_programs script
  local file count=0 reports='format=json; profiles > 1; top > 2; tags > 3; coverage > 4; binaries > 5'
  "$TOOLS/random_profile" 3 50 >first
  echo 'not a profile' >bad
  px -c "$reports" first
  cat 1 2 3 4 5 >before
  rm 1 2 3 4 5
  for file in $(some_profiles); do
    cp "$file" "good$((++count))"
    echo "load good$count bad"
  done >typed
  printf '%s\n' "$reports" quit >>typed
  TERM=dumb SHELL=/bin/sh script -qec "'$PEXPLORE' first" /dev/null <typed >screen
  expect_equal "$(grep -c 'bad: not a profile' screen)" "$count"
  expect_equal "$(cat 1 2 3 4 5)" "$(cat before)"
}

test_in_every_format_cum_is_at_least_flat() {
  local file
  for file in $(some_profiles); do
    px --json -c 'top; top hide=^f1; lines; top; modules; top' "$file"
    expect_equal "$(json 'all(.rows[]; .cum >= .flat)')" 'true true true true' "$file"
  done
}

run_tests
