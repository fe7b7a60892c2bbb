#!/usr/bin/env bash
source "$(dirname "$0")/../format_helpers.sh"

write_profile() {
  cat >profile <<'END'
# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr

ob=(1) /bin/program
fl=(1) main.c
fn=(1) main
0x1000 10 5 1
+4 * 5
cfn=(2) walk
calls=2 0x2000 20
* * 70 3
fn=(2)
0x2000 20 30 2
cfn=(3) walk'2
calls=8 * *
+2 +1 40 1
fn=(3)
0x2000 20 40 1
jump=3 +8 *
* *
cfn=(3)
calls=4 0x2000 20
+2 +1 25
totals: 80 4
END
}

test_costs_calls_and_recursion_are_exact() {
  write_profile
  expect_totals profile Ir/count=80 Dr/count=4
  top_of profile
  expect_row main '10 80'
  expect_row walk '70 70'
  expect_json '.rows[] | select(.name == "walk") | .calls' 14
  expect_same_when_resaved profile
}

test_missing_or_wrong_totals_are_damage() {
  write_profile
  sed '$d' profile >unfinished
  expect_damaged unfinished 80
  sed 's/^totals: 80/totals: 81/' profile >wrong
  expect_damaged wrong 80
  printf '%s' "$(sed '/^0x2000 20 30/q' profile)" >in-a-line
  expect_damaged in-a-line 10
}

test_malformed_lines_are_refused_by_number() {
  printf '%s\n' 'events: Ir' 'fn=f' '1 2 3' '1 1' >extra-cost
  expect_refused extra-cost 'line 3: '
  printf '%s\n' 'events: Ir' 'fn=(7)' '1 1' >undefined
  expect_refused undefined 'line 2: .*alias'
  printf '%s\n' 'events: Ir' 'fn=f' '1 9223372036854775807' '2 1' >overflow
  expect_refused overflow 'line 4: .*overflows'
}

test_parts_add_up_by_event() {
  printf '%s\n' 'events: A B' 'fn=f' '1 1 2' 'totals: 1 2' 'part: 2' 'events: B' 'fn=f' '1 0x10' >parts
  expect_totals parts A/count=1 B/count=18
}

test_only_suffixes_are_cut_from_names() {
  local name names=("<&'a T as U>::f" "g()::'lambda'(int)::operator()(int) const" "<method 'read'>" "h'")
  {
    echo 'events: Ir'
    for name in "${names[@]}"; do
      printf 'fn=%s\n1 1\n' "$name" "$name'2" "$name'caller'main"
    done
  } >profile
  top_of profile
  expect_json '[.rows[].flat]' '[3,3,3,3]'
}

test_a_callee_meets_its_definition_without_file_or_object() {
  printf '%s\n' 'events: Ir' ob=program fl=a.c fn=main cfn=work 'calls=3 1' '1 9' \
    ob=library.so fl=b.c fn=work '1 4' fl=inlined.h fn=work '1 5' >profile
  top_of profile
  expect_json '[.rows[] | select(.bare_name == "work") | [.flat, .calls]]' '[[9,3]]'
}

test_static_functions_of_one_name_stay_apart() {
  printf '%s\n' 'events: Ir' fl=a.c fn=main cfn=helper 'calls=1 1' '1 4' cfi=b.c cfn=helper \
    'calls=1 1' '2 5' fn=helper '1 4' fl=b.c fn=helper '1 5' >profile
  top_of profile
  expect_json '[.rows[] | select(.bare_name == "helper") | .flat]' '[5,4]'
}

test_samples_are_not_shown_as_calls() {
  local body=(fn=main cfn=f 'calls=6 1' '1 6' fn=f '1 6') file
  printf '%s\n' 'events: Hits' "${body[@]}" >perl
  printf '%s\n' 'creator: pexplore' 'desc: Calls: not counted' 'events: cpu' "${body[@]}" >own
  printf '%s\n' 'events: cpu(ms)' "${body[@]/calls=6/calls=0}" >pprof
  for file in perl own pprof; do
    top_of "$file"
    expect_json '[.total, .rows[].calls]' '[6,null,null]'
  done
}

test_corpus_figures() {
  require_shared
  top_of "$CORPUS/chess/callgrind.out"
  expect_row negaSearch '8553910 360703564'
  expect_json '([.rows[].cum] | max) <= .total' true
  top_of "$CORPUS/calls/callgrind.out"
  expect_json '.rows[0] | [.name, .flat, .calls]' '["translate",500000700,100]'
}

write_program_and_library() {
  printf '%s\n' 'events: Ir Dr' 'ob=program' 'fn=main' '1 10 30' 'cob=library' 'cfn=work' 'calls=1 1' \
    '1 30000 90000' 'ob=library' 'fn=work' '1 30000 90000' >two_modules
}

test_a_mean_stays_a_mean_along_arcs() {
  write_program_and_library
  px --json -c 'mean_Dr; top' two_modules
  expect_rows 'main=3/3 work=3/3'
}

test_a_modules_cum_includes_what_it_calls() {
  write_program_and_library
  px --json -binaries two_modules
  expect_json '.binaries[] | "\(.name)=\(.flat)/\(.cum)"' 'library=30000/30000 program=10/30010'
}

run_tests
