#!/usr/bin/env bash
# True cycles, false ones, and how they are drawn.
source "$(dirname "$0")/../harness.sh"

# Takes commands and stacks, and gives "KIND:MEMBERS=VALUE ...".
cycles_of() {
  printf '%s\n' "${@:2}" >stacks
  px --json -c "$1; cycles" stacks
  json '.cycles[] | "\(.kind):\(.members | sort | join(","))=\(.value)"'
}

test_a_loop_within_one_stack_is_recursion() {
  expect_equal "$(cycles_of '' 'main;a;b;a 5' 'main;b 2' 'main;c;c 1' 'main;d 9')" \
    'recursion:a,b=7 recursion:c=1'
}

test_calls_from_different_stacks_are_merged_contexts() {
  expect_equal "$(cycles_of '' 'main;a;b 5' 'main;b;a 2')" 'merged_contexts:a,b=7'
  expect_equal "$(cycles_of '' 'main;a;a;b 5' 'main;b;a 2')" 'merged_contexts:a,b=7 recursion:a=7'
}

test_a_cycle_that_needs_merged_names_says_so() {
  local stacks=('main;void f<3>();g();void f<2>() 3' 'main;p(int);p(double) 2')
  expect_nothing "$(cycles_of '' "${stacks[@]}")"
  expect_equal "$(cycles_of 'templates=off; overloads=off' "${stacks[@]}")" \
    'merged_names:f,g=3 merged_names:p=2'
  px -overloads=off -cycles stacks
  expect_match out 'overloads=on split'
}

test_pieces_of_one_function_are_no_cycle() {
  expect_nothing "$(cycles_of '' 'main;f;f.part.0 1' 'main;_ZN1AD0Ev;_ZN1AD1Ev 1')"
  expect_equal "$(cycles_of '' 'main;f.part.0;f 1')" 'recursion:f=1'
}

test_a_false_cycle_is_drawn_differently() {
  printf '%s\n' 'main;a;b;a 5' 'main;c;d 5' 'main;d;c 5' >stacks
  px -dot stacks
  expect_equal "$(grep -c 'class="recursion".*\]' out) $(grep -c 'merged_contexts.*dashed' out)" '2 2'
  px -dot -call_tree stacks
  expect_no_match out 'class='
}

test_a_cycle_of_ten_thousand_functions_is_found() {
  echo "$(seq -s ';' -f 'f%g' 10000);f1 1" >stacks
  px --json -cycles stacks
  expect_json '.cycles[] | [.kind, (.members | length)]' '["recursion",10000]'
}

test_a_count_says_how_many_cycles_it_leaves_out() {
  printf '%s\n' 'main;a;a 2' 'main;b;b 1' >stacks
  px -c 'cycles 1' stacks
  expect_match out '^Showing 1 of 2 cycles$'
}

run_tests
