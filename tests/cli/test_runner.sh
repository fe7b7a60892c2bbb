#!/usr/bin/env bash
# The harness itself: each way in which a test must fail. These tests never run the real pexplore.
source "$(dirname "$0")/../harness.sh"

# Usage: try_test STAND_IN BODY. Runs a test with that body, for which pexplore is a shell script
# with the text STAND_IN, and leaves the harness's words in `result`.
try_test() {
  mkdir -p build
  ln -sfn "$BUILD/objects" build/objects
  printf '#!/bin/sh\n%s\n' "$1" >build/pexplore
  chmod +x build/pexplore
  printf 'source %q\ntest_it() {\n%s\n}\nrun_tests\n' "$SOURCE/tests/harness.sh" "$2" >trial.sh
  BUILD=$PWD/build ONLY='' bash trial.sh >result
}

# Takes what try_test takes, and a pattern for the reason.
expect_failure() {
  try_test "$1" "$2"
  expect_match result '^FAIL - trial: it$'
  expect_match result "$3"
}

# shellcheck disable=SC2016
test_a_crash_counts_where_the_shell_drops_its_status() {
  local body
  for body in ': "$("$PEXPLORE" top)"' '"$PEXPLORE" top | cat || true' 'sh -c "pexplore top; true"' \
    'env -i "$PEXPLORE" top || true'; do
    expect_failure 'kill -SEGV $$' "$body" 'crashed \(Segmentation fault\): top'
    expect_failure 'exit 99' "$body" 'crashed \(exit status 99\): top'
    try_test 'exit 2' "$body"
    expect_equal "$(cat result)" 'ok - trial: it'
  done
}

# shellcheck disable=SC2016
test_a_signal_reaches_the_program_and_its_death_reaches_the_test() {
  try_test 'trap "touch caught; trap - TERM; kill $$" TERM; touch ready; while sleep 0.01; do :; done' '
    "$PEXPLORE" &
    until [[ -e ready ]]; do sleep 0.01; done
    kill $!
    wait $! || expect_equal $? 143
    [[ -e caught ]]'
  expect_equal "$(cat result)" 'ok - trial: it'
}

# shellcheck disable=SC2016
test_a_failure_in_a_subshell_counts() {
  expect_failure 'exit 1' ': "$(px)"' 'exited with 1, not 0'
}

# shellcheck disable=SC2016
test_what_is_not_there_meets_no_expectation() {
  expect_failure : 'px; expect_nothing "$(json .rows[])"' 'there is no report'
  expect_failure 'echo text' 'px; expect_nothing "$(json .rows[])"' 'jq cannot apply'
  expect_failure : 'expect_equal "$(px)" "$(px)"' 'the expected value is empty'
  expect_failure : 'expect_no_match absent word' 'absent cannot be searched'
  expect_failure : 'expect_empty absent' 'absent should be empty'
  SHARED=$PWD expect_failure : 'for file in $(public_files); do :; done' 'lists no file'
}

test_the_time_limit_ends_every_process_of_a_test() {
  TEST_SECONDS=3 expect_failure : "setsid -f sh -c 'echo \$\$ >$PWD/daemon; exec sleep 600'; sleep 600" \
    'did not end within 3 s'
  local daemon
  daemon=$(cat daemon)
  [[ ! -e /proc/$daemon ]] || fail "the daemon lives on"
}

test_only_the_whole_of_shared_may_be_missing_where_skips_are_forbidden() {
  NO_SKIPS='' try_test : 'require_programs no-such-program'
  expect_equal "$(cat result)" 'skip - trial: it (needs no-such-program)'
  export NO_SKIPS=1
  expect_failure : 'require_programs no-such-program' 'may not skip'
  SHARED=$PWD expect_failure : require_shared 'may not skip'
  SHARED=$PWD/absent try_test : require_shared
  expect_match result '^skip - '
}

run_tests
