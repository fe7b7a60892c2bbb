#!/usr/bin/env bash
source "$(dirname "$0")/../harness.sh"

# The table's sample types come in the file's order, but it leaves out events without samples,
# and the types that are made of context switches.
test_every_public_file_has_its_expected_totals() {
  require_shared
  local file
  for file in $(public_files); do
    px --json -c info "$SHARED/public/$file"
    expect_json '[.sample_types[] | select(.type | IN("off_cpu", "wall") | not).total | select(. != 0)]' \
      "[$(awk -F '\t' -v file="$file" '$1 == file && $3 != 0 { print $3 }' "$PUBLIC_TABLE" | paste -sd ,)]"
  done
}

run_tests
