# shellcheck shell=bash
# Prints the text of `perf script`, for tests of time that need exact answers. Times are whole
# milliseconds. A line takes its thread from these variables.

export NAME=app PID=100 TID=''

# text_line MILLISECONDS TEXT
text_line() {
  printf '%s %s/%s %d.%03d000: %s\n' "$NAME" "$PID" "${TID:-$PID}" $((50 + $1 / 1000)) $(($1 % 1000)) "$2"
}

# text_sample MILLISECONDS PERIOD EVENT FUNCTION...: leaf first. A name with a k: is the kernel's.
text_sample() {
  local name
  text_line "$1" "$2 $3:"
  for name in "${@:4}"; do
    case $name in
      k:*) printf '\tffffffff81000010 %s ([kernel.kallsyms])\n' "${name#k:}" ;;
      *) printf '\t10 %s (/no/app)\n' "$name" ;;
    esac
  done
}

# runs FROM TO FUNCTION...: a sample of 10 ms at the start of each 10 ms.
runs() {
  local time
  for ((time = $1; time < $2; time += 10)); do
    text_sample "$time" 10000000 cpu-clock "${@:3}"
  done
}

# waits FROM TO DETAIL FUNCTION...: DETAIL is "preempt" or empty.
waits() {
  (($# == 3)) || text_sample "$1" 1 "${SWITCH_EVENT:-context-switches}" k:__schedule k:schedule "${@:4}"
  text_line "$1" "PERF_RECORD_SWITCH OUT $3"
  text_line "$2" 'PERF_RECORD_SWITCH IN'
}

# The main thread loads for 0.4 s, sleeps for 0.6 s, and hashes for 0.8 s, with 20 ms of
# preemption in between. Meanwhile a second thread waits for its lock.
three_phases() {
  runs 0 400 burn load main
  waits 400 1000 '' k:do_nanosleep sleep_on_disk main
  runs 1000 1400 burn hash main
  waits 1400 1420 preempt k:irqentry_exit k:asm_sysvec_apic_timer_interrupt burn hash main
  runs 1420 1820 burn hash main
  text_line 1820 'PERF_RECORD_EXIT(100:100):(1:1)'
  NAME=waiter TID=101 waits 1000 1820 '' k:futex_wait take_lock waiter
}
