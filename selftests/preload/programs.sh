#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Real programs print the same with and without the preload, on each rung that sleeps.

. ./common.sh

# same_output RUNG COMMAND...: a guest is slow, so there it tries only that rung.
same_output() {
	local rung rungs=(mutex hybrid futex)

	! on_the_module || rungs=("$1")
	shift
	"$@" >expected
	expect_some output "$(wc -c <expected)"
	for rung in "${rungs[@]}"; do
		exits 0 tutex run --summary --lock="$rung" -- "$@"
		cmp expected out
		expect_some "$rung: waits" "$(counted waits)"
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
test_rust() { same_output mutex "$OUTPUT/workers-rs" 2000; }
test_cpp() { same_output mutex "$OUTPUT/workers-cpp" 2000; }

test_perf_bench() {
	local bench

	perf version >/dev/null || { echo 'no perf here: try scripts/need perf' && return "$SKIP"; }
	for bench in 'hash -r 1' 'wake -t 4' 'wake-parallel -t 4' 'requeue -t 4'; do
		# shellcheck disable=SC2086 # a benchmark and its options
		exits 0 tutex run --summary perf bench --repeat 1 futex $bench
		expect_some "$bench: waits" "$(counted waits)"
	done
}

test_stress_ng() {
	exits 0 tutex run --summary stress-ng --futex 1 --futex-ops 200 --verify
	expect_some waits "$(counted waits)"
}

run_all
