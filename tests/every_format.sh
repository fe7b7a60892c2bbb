# shellcheck shell=bash
# Lists of profiles, for what must hold of them all.

# Prints the paths of small profiles: the fuzzers' seeds for each reader.
profiles_of_every_format() {
  require_programs cc
  local seeds=$FILE_FOLDER/seeds format
  [[ -d $seeds ]] || "$SOURCE/tests/fuzz/write_seeds" "$seeds" >&2
  sed -n 's/^FORMAT(\(.*\)).*/\1/p' "$SOURCE/src/formats/format_list.h" | while read -r format; do
    [[ -d $seeds/$format ]] || fail "the format $format has no seed"
    printf '%s\n' "$seeds/$format"/*
  done
}

# Prints the paths of all profiles in ../shared/corpus and ../shared/public.
shared_profiles() {
  printf '%s\n' "$CORPUS"/*/*.{prof,data,heap,gz,out,callgrind} "$CORPUS"/*/*/*.prof \
    "$CORPUS"/*/{go-*,perf-script}.txt
  public_files | sed "s|^|$SHARED/public/|"
}
