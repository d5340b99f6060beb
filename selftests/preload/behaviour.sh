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

	passes "$OUTPUT/$1"
	for rung in mutex "${@:2}"; do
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
