#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs that pin down what glibc and Linux do must pass without the preload, and then with it.

. ./common.sh

# passes COMMAND...: shows the cases that fail.
passes() {
	exits 0 "$@" || { grep -av 'RUN \| OK \|^ok' out && false; }
}

# both_ways PROGRAM [RUNG...]
both_ways() {
	local rung

	# A guest is slow, so it repeats only what the kernel or the backend has a part in.
	if ! on_the_module || [[ $1 == @(futex|pairings) ]]; then
		passes "$OUTPUT/$1"
	fi
	for rung in mutex "${@:2}"; do
		! on_the_module || [[ $rung == @(mutex|futex) ]] || continue
		passes tutex run --summary --lock="$rung" "$OUTPUT/$1"
		[[ $rung == spin ]] || expect_some "$rung: sleeps" $(($(counted waits) + $(counted sema_acquires)))
	done
}

test_mutex() { both_ways mutex hybrid futex spin; }
test_cond() { both_ways cond futex; }
test_rwlock() { both_ways rwlock; }
test_semaphore() { both_ways semaphore; }
test_pairings() { both_ways pairings; }
test_habits() { both_ways habits hybrid futex spin; }

test_futex() {
	both_ways futex
	expect_some requeues "$(counted requeues)"
}

test_each_rung_waits_in_its_own_way() {
	local rung

	exits 0 tutex run --summary --lock=spin "$OUTPUT/blocked"
	expect spin "$(<out) $(counted waits)" 'spun 0'
	for rung in futex hybrid; do
		exits 0 tutex run --summary --lock=$rung "$OUTPUT/blocked"
		expect $rung "$(<out) $(counted waits) $(counted sema_acquires)" 'slept 1 0'
	done
	exits 0 tutex run --summary "$OUTPUT/blocked"
	[[ $TUTEX_BACKEND == linux ]] || expect mutex "$(counted sema_acquires)" 1
}

# sweep PROGRAM
sweep() {
	"$1" >expected
	exits 0 tutex run --summary "$1"
	diff expected out
	expect_some waits "$(counted waits)"
}

test_odd_calls() {
	sweep "$OUTPUT/futex_sweep"
}

test_odd_calls_in_32_bits() {
	[[ $HOSTTYPE == x86_64 ]] || { echo 'only x86-64 runs 32-bit programs' && return "$SKIP"; }
	sweep "$OUTPUT/futex_sweep32"
}

run_all
