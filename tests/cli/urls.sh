#!/usr/bin/env bash
# Profiles that are fetched over HTTP.
source "$(dirname "$0")/../harness.sh"

# Sets `address` to that of a server which has /profile.
serve_profile() {
  require_programs curl
  mkdir served
  echo 'main;work 5' >served/profile
  env -C served "$TOOLS/serve_folder" >log &
  server=$!
  trap 'kill "$server"' EXIT
  until [[ -s log ]]; do
    kill -0 "$server"
    sleep 0.05
  done
  address=127.0.0.1:$(head -n 1 log)
  export no_proxy=127.0.0.1
}

test_the_users_settings_for_curl_change_nothing() {
  serve_profile
  local setting
  for setting in fail include remote-name-all 'write-out = "junk"'; do
    echo "$setting" >.curlrc
    CURL_HOME=$PWD px --json -top "http://$address/profile"
    expect_json .total 5
  done
  [[ ! -e profile ]] || fail "curl left a file"
}

test_a_password_is_never_shown() {
  serve_profile
  px -c 'top; info; profiles' "http://ops:secret@$address/profile"
  expect_match out "http://ops:\*\*\*@$address/profile"
  expect_no_match <(cat out err) secret
  local credentials
  for credentials in ops:secret secret secret: 'ops:se"cret\secret'; do
    px_exits 2 -top "http://$credentials@$address/missing"
    expect_match err "\*\*\*@$address/missing"
    expect_no_match err secret
  done
  px_exits 2 -top "http://$address/missing@1"
  expect_match err "http://$address/missing@1"
}

run_tests
