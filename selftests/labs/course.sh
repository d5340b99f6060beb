#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The labs in user space: starters fail, solutions pass, and the usual slips are explained.

. common.sh

# both LAB [TEXT]
both() {
	starter "$1" starter
	fails_everything starter "${2:-() is not written yet}"
	solution "$1"
	passes "$1"
}

test_flag() {
	both flag 'two threads hold the lock'
}

test_spin() {
	both spin
	edit spin/spin.h 's/__ATOMIC_RELEASE/__ATOMIC_RELAXED/'
	edit spin/spin.c 's/return -ETIMEDOUT/return -1/'
	fails spin 'must return -ETIMEDOUT'
	expect_in out 'spin.h:'
}

test_futex() {
	both futex
	edit futex/futex.h 's/was != TUTEX_FUTEX_HELD/1/'
	fails futex 'System calls in an unlock that nobody waits for: 1.'
}

test_hybrid() {
	both hybrid
	fill starter/hybrid.c tutex_hybrid_lock_slow \
		'return tutex_futex_lock_slow(\&lock->futex, deadline, flags);'
	fails starter "Turns of a loop before a waiter's first sleep"
}

test_sema() {
	both sema
	edit sema/sema_table.c 's/taken = tutex_take_unit(word)/taken = false/'
	fails sema 'lost wakeup'
	solution sema locked
	edit locked/sema_table.c 's/^\twaiter = .*tutex_treap_first.*/& if (!waiter) return false;/'
	fails locked 'wake_first() must unlock the root on every path'
	expect_in out 'tutex_peek(&root->nwait)'
	expect "quotes of other labs' answers" "$(grep -cE '^[# ]*(treap|futex)\.[ch]:' out)" 0
}

test_handoff() {
	both handoff
	edit handoff/mutex.c 's/me->starving = STARVING/me->starving = 0/'
	fails handoff 'overtook one waiter (we stop at 200): 200.'
}

test_fiber() {
	both fiber
	edit fiber/worker.c 's/(handoff || /(/'
	fails fiber 'should come in the order RWV, but came as RVW'
}

test_bugs() {
	both bugs 'lost wakeup'
}

test_a_lock_must_be_mended_and_not_replaced() {
	solution flag
	cp flag/flag.c flag/peterson.c
	fails flag 'Mend this lock'
}

test_twenty_gradings_give_one_result() {
	solution flag
	rm flag/peterson.c
	starter flag
	for run in {1..20}; do
		fails flag 'peterson.c:'
		mv out "out-$run"
	done
	expect 'different results' "$(cksum out-* | cut -d' ' -f1 | sort -u | wc -l)" 1
	expect_in out-1 'ok 1 - flag: flag.c'
}

run_all
