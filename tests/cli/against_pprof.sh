#!/usr/bin/env bash
# Seeded mixes of filters and options must give pprof's flat and cum for every row.
source "$(dirname "$0")/../harness.sh"
# shellcheck source=../self_profile.sh
source "$SOURCE/tests/self_profile.sh"

readonly MIXES=200

# Sets `pprof` to the path of Go's own.
find_pprof() {
  require_programs go
  pprof=$(go tool -n pprof) || skip "needs go tool pprof"
}

pick() {
  local choices=("$@")
  picked=${choices[RANDOM % $#]}
}

# Sets `flags`, from the patterns, label filters and granularities of the profile at hand.
choose_flags() {
  local option
  flags=()
  for option in focus ignore hide show; do
    pick "${patterns[@]}"
    ((RANDOM % 4)) || flags+=("-$option=$picked")
  done
  # pprof also cuts inlined frames out of the locations that are not the outermost or innermost match,
  # so these two are tried on functions that no stack holds twice.
  for option in show_from prune_from; do
    pick "${landmarks[@]}"
    ((RANDOM % 5)) || flags+=("-$option=$picked")
  done
  for option in tagfocus tagignore; do
    pick "${label_filters[@]}"
    ((RANDOM % 6)) || flags+=("-$option=$picked")
  done
  for option in noinlines relative_percentages mean sample_index=0 cum tagroot=tenant tagleaf=tenant; do
    ((RANDOM % 6)) || flags+=("-$option")
  done
  pick "${granularities[@]}"
  flags+=("-$picked")
}

# Both print "NAME FLAT CUM" for each row, sorted. What has no name is called differently.
rows_of_pprof() {
  "$pprof" -top -unit="$unit" -symbolize=none -trim=false "$@" 2>/dev/null |
    awk 'seen { name = $6; for (i = 7; i <= NF; i++) if ($i !~ /inline\)$/) name = name " " $i
                if (name !~ /^(\[|<unknown|$)|^tenant$/) printf "%s %.0f %.0f\n", name, $1 + 0, $4 + 0 }
         $1 == "flat" { seen = 1 }' | sed 's/ tenant / /' | sort
}

rows_of_pexplore() {
  px --json -top "$@"
  expect_match out '"rows"'
  jq -r '.rows[] | select(.name | startswith("[") | not) | "\(.name) \(.flat) \(.cum)"' out | sort
}

compare_mixes() {
  local profile=$1 count=$2 compared=0
  for ((mix = 0; mix < count; mix++)); do
    choose_flags
    # pprof files a label's frame under its key.
    [[ ${flags[*]} != *tenant*-files ]] || continue
    # In pprof, `show` removes the roots that tagroot adds.
    [[ ${flags[*]} != *-show=*tagroot* ]] || continue
    rows_of_pprof "${flags[@]}" "$profile" >theirs
    rows_of_pexplore "${flags[@]}" "$profile" >ours
    diff theirs ours >&2 || fail "they differ with ${flags[*]}"
    compared=$((compared + $(wc -l <ours)))
  done
  ((compared > count)) || fail "only $compared rows were compared"
}

test_mixes_agree_on_a_profile_of_a_go_program() {
  find_pprof
  GOCACHE=$FILE_FOLDER/go go build -o server "$PROGRAMS/server.go"
  ./server
  RANDOM=1 unit=ns
  # Since Go 1.20 a profile has each function's first line, and pprof then gives a file one row for
  # each of its functions. So `files` is compared on the random stacks only.
  granularities=(functions functions filefunctions lines)
  patterns=(main.decode 'hash|sort' '^main\.' 'runtime\.' server.go 'mix$' 'walk|encode' '^sort')
  landmarks=('^main.handle$' '^main.decode$' '^main.encode$')
  label_filters=(tenant=alpha 'tenant=alpha,beta' route:read 'route:write,tenant:beta')
  compare_mixes cpu.pb.gz $((MIXES * 3 / 4))
  unit=B label_filters=(bytes=1kb: bytes=:512b 64b:4kb)
  compare_mixes heap.pb.gz $((MIXES / 4))
}

test_mixes_agree_on_random_stacks() {
  find_pprof
  "$TOOLS/random_profile" 1 400 >profile
  RANDOM=2 unit=ns
  granularities=(functions functions filefunctions files lines)
  patterns=('f1$' 'f2' pkg3 'file1' 'f3[0-5]|f7' 'pkg[01]')
  landmarks=('^nothing$')
  label_filters=(tenant=t1 bytes=1kb: 't[02]')
  compare_mixes profile $((MIXES / 4))
}

test_pprof_reads_our_export_with_the_same_figures() {
  find_pprof
  unit=ns
  "$TOOLS/random_profile" 2 400 >profile
  px -c 'proto -f1 > export.pb.gz' profile
  expect_equal "$(rows_of_pprof -lines export.pb.gz)" "$(rows_of_pexplore -lines -ignore=f1 profile)"
  [[ -d $CORPUS ]] || return 0
  local file
  for file in cycles/cpu.prof chess/perf-fp.data jit/cpu.prof; do
    px -c 'proto > export.pb.gz' "$CORPUS/$file"
    expect_equal "$(rows_of_pprof export.pb.gz)" "$(rows_of_pexplore -names=full "$CORPUS/$file")" "$file"
  done
}

test_an_export_that_pprof_rewrote_is_judged_like_any_other_profile() {
  find_pprof
  printf '%s\n' 'app 1 1.0: 1 cycles:' $'\t10 work (/absent/app)' $'\t20 _start (/absent/app)' '' >script
  px -proto -output ours script
  px --json -coverage ours
  expect_json .cum_percent 100
  "$pprof" -proto -symbolize=none -output theirs ours 2>/dev/null
  px --json -coverage theirs
  expect_json '[.flat_percent, .cum_percent]' '[100,null]'
}

test_pprof_can_name_what_was_exported_without_its_binary() {
  find_pprof
  build_matrix cc
  px -proto -symbolize=none -output unnamed cpu.prof
  px -proto -output named cpu.prof
  "$pprof" -raw -symbolize=none named >with 2>/dev/null
  "$pprof" -raw -symbolize=none unnamed >without 2>/dev/null
  expect_match with '/program .*\[FN\]'
  expect_match without '/program'
  expect_no_match without '\[FN\]'
}

run_tests
