#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Real programs print the same alone, while observed, and on each rung that sleeps.

. ./common.sh

# same_output RUNG COMMAND...: a guest is slow, so there it tries only that rung.
same_output() {
	local rung rungs=(mutex hybrid futex)

	! on_the_module || rungs=("$1")
	shift
	"$@" >expected
	expect_some output "$(wc -c <expected)"
	if ! on_the_module; then
		exits 0 tutex order -- "$@"
		cmp expected out
	fi
	for rung in "${rungs[@]}"; do
		exits 0 tutex run --summary --lock="$rung" -- "$@"
		cmp expected out
		expect_some "$rung: programs" "$(counted programs)"
	done
}

test_xz() {
	seq 40000 >input
	same_output hybrid xz -T4 -0 --block-size=16KiB --stdout input
}

# With fewer lines, sort starts no threads.
test_sort() {
	seq 270000 >input
	LC_ALL=C same_output futex sort --parallel=4 -S 100M input
}

test_python() { same_output mutex /usr/bin/python3 -IS "$SUITE/programs/workers.py" 300; }
test_cpp() { same_output mutex "$OUTPUT/workers-cpp" 2000; }

test_a_static_program_waits_in_the_module_only_in_a_guest() {
	exits 0 tutex run --summary -- "$OUTPUT/blocked-static"
	expect output "$(<out)" slept
	if ! on_the_module; then
		expect_in err 'and futex calls on Linux'
		return
	fi
	expect_in err 'and futex calls on the module'
	expect_some waits "$(counted waits)"
}

run_all
