#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A program that was built with a sanitizer behaves as it does without tutex.

. ./common.sh

# Leak checking needs ptrace, and old sanitizers fail with much address randomization.
export ASAN_OPTIONS=detect_leaks=0
FIXED=(setarch -R)
"${FIXED[@]}" true 2>/dev/null || FIXED=()

# is_clean PROGRAM OPTIONS...: under each command.
is_clean() {
	local command

	for command in "${@:2}"; do
		# shellcheck disable=SC2086 # a command and its options
		exits 0 "${FIXED[@]}" tutex $command -- "$OUTPUT/$1"
		expect "$command" "$(<out)" 4000
		if grep 'Sanitizer\|No lock was seen' err; then false; fi
	done
}

test_address_sanitizer() {
	is_clean counter-address run order record 'profile --period 0' 'run --lock=mutex'
}

test_thread_sanitizer() {
	is_clean counter-thread run order record 'profile --period 0'
}

test_a_real_race_is_still_found() {
	exits 66 "${FIXED[@]}" tutex order -- "$OUTPUT/racy-thread"
	expect_in err 'data race'
}

test_a_rung_refuses_thread_sanitizer() {
	exits 126 "${FIXED[@]}" tutex run --lock=mutex -- "$OUTPUT/counter-thread"
	expect_in err 'run this program without --lock'
}

run_all
