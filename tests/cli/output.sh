#!/usr/bin/env bash
# Users' text stays text in every output, and a file is written whole or not at all.
source "$(dirname "$0")/../harness.sh"

# A speedscope file, as only JSON can carry every byte. The name is given as JSON text.
write_named() {
  printf '{"shared":{"frames":[{"name":"main"},{"name":"%s","file":"%s"}]},"profiles":[{"type":"sampled",
"name":"%s","unit":"none","startValue":0,"endValue":3,"samples":[[0,1]],"weights":[3]}]}' "$1" "$1" "$1" >named
}

# shellcheck disable=SC2016 # text that must never reach a shell
readonly HOSTILE='a\"b\\\\N\nc;{d}<e>&lt;\u001b[31m\u009b$(touch pwned)`touch pwned` 7'

test_no_report_sends_control_characters() {
  write_named "$HOSTILE"
  local command
  for command in top 'top granularity=lines' 'peek .' 'list .' tree calltree flame traces raw cycles \
    coverage binaries info profiles dot folded callgrind 'top prase'; do
    px -c "$command" -c format=json -c "$command" named
    expect_match out '.'
    ! LC_ALL=C grep -aP '[\x00-\x09\x0b-\x1f]|\xc2\x9b' out err || fail "$command"
  done
  [[ ! -e pwned ]]
}

test_json_gives_the_name_back_and_is_valid_utf8() {
  write_named "$HOSTILE"
  px --json -top named
  expect_equal "$(jq -c '.rows[0].name' out)" "$(jq -c '.shared.frames[1].name' named)"
  printf 'main;bad\xff\xc3 1\n' >invalid
  px --json -top invalid
  expect_json '.rows[0].name' 'bad\xff\xc3'
}

test_graphviz_and_xml_take_any_name() {
  require_programs dot xmllint
  local name
  for name in "$HOSTILE" "$(printf 'ns::\\"long\\"<%.0s' {1..4000})"; do
    write_named "$name"
    px -c 'svg > graph.svg; flame > flame.svg; png > graph.png; pdf > graph.pdf' named
    expect_empty err
    xmllint --noout --nonet graph.svg flame.svg
    expect_equal "$(head -c 4 graph.pdf)$(head -c 4 graph.png | tail -c 3)" %PDFPNG
  done
  write_named "$HOSTILE"
  px -c 'svg > graph.svg; flame > flame.svg' named
  expect_match graph.svg '&lt;e&gt;&amp;lt;'
  expect_match flame.svg '<title>a&quot;b.*&lt;e&gt;&amp;lt;'
}

test_exports_of_any_name_read_back_as_two_functions() {
  write_named "$HOSTILE"
  local format
  for format in folded callgrind proto speedscope; do
    px -c "$format > export" named
    px --json -top export
    expect_json '[.total, .rows[].cum]' '[3,3,3]'
  done
}

test_output_is_appended_and_piped() {
  echo 'main;work 1' >stacks
  px -c 'folded > a; folded >> a; folded | tr a-z A-Z' stacks
  expect_equal "$(cat a out)" $'main;work 1\nmain;work 1\nMAIN;WORK 1'
  px_exits 1 -c 'top | exit 3' stacks
}

test_a_link_to_a_new_file_stays_a_link() {
  echo 'main;work 1' >stacks
  ln -s report link
  px -c 'top > link' stacks
  expect_match report work
}

test_an_input_is_never_written_to() {
  echo 'main;work 1' >stacks
  ln -s stacks link
  cp "$PEXPLORE" binary
  local target
  for target in '> stacks' '>> ./link' '> binary'; do
    px_exits 1 -c "top $target" stacks binary
    expect_match err 'one of the inputs'
  done
  px_exits 1 -top -output stacks <./link
  expect_equal "$(cat stacks)" 'main;work 1'
  cmp binary "$PEXPLORE"
}

test_a_failed_report_leaves_the_file_as_it_was() {
  "$TOOLS/random_profile" 1 2000 >profile
  echo old >report
  chmod 640 report
  px_exits 1 -c 'list nothing > report' profile
  (
    ulimit -f 8
    px_exits 1 -c 'traces > report' profile
    px_exits 1 -c 'traces >> report' profile
  )
  expect_match err 'report: .*File too large'
  expect_equal "$(cat report) $(ls -A)" $'old err\nhome\nout\nprofile\nreport'
  px -c 'top > report' profile
  expect_equal "$(stat -c %a report)" 640
  px_exits 1 -c 'top > /dev/full' profile
  expect_match err 'No space left'
}

test_a_missing_program_is_named_with_its_package() {
  echo 'main;work 1' >stacks
  PATH=/nowhere px_exits 1 -c 'svg > graph.svg' stacks
  expect_match err 'dot is not installed.*graphviz'
  [[ ! -e graph.svg ]]
}

test_web_hands_a_picture_to_the_browser() {
  require_programs dot
  echo 'main;work 1' >stacks
  TMPDIR=$PWD BROWSER=cat px -web stacks
  expect_match out '<svg'
}

run_tests
