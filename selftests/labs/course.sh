#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The labs in user space: starters fail, solutions pass, and the usual mistakes are explained.

. common.sh

# check_starter_and_solution LAB [TEXT]
check_starter_and_solution() {
	starter "$1" starter
	fails_everything starter "${2:-() is not written yet}"
	solution "$1"
	passes "$1"
}

test_flag() {
	check_starter_and_solution flag 'two threads hold the lock'
}

test_spin() {
	check_starter_and_solution spin
	edit spin/spin.h 's/__ATOMIC_RELEASE/__ATOMIC_RELAXED/'
	edit spin/spin.c 's/return -ETIMEDOUT/return -1/'
	fails spin 'must return -ETIMEDOUT'
	expect_in out 'spin.h:'
}

test_a_spinner_must_read_first_and_wait_until_its_deadline() {
	solution spin
	edit spin/spin.c 's/tutex_peek(&lock->locked) || //'
	edit spin/spin.c 's/tutex_deadline_passed(deadline, flags)/deadline/'
	fails spin 'Read-modify-writes by one waiter'
	expect_in out 'must go on until its deadline'
}

test_futex() {
	check_starter_and_solution futex
	edit futex/futex.h 's/was != TUTEX_FUTEX_HELD/1/'
	fails futex 'System calls in an unlock that nobody waits for: 1.'
}

test_hybrid() {
	check_starter_and_solution hybrid
	fill starter/hybrid.c tutex_hybrid_lock_slow \
		'return tutex_futex_lock_slow(\&lock->futex, deadline, flags);'
	fails starter "Loop iterations before a waiter's first sleep"
	expect_in out 'must take it, as merely HELD'
}

test_sema() {
	check_starter_and_solution sema
	edit sema/sema_table.c 's/taken = tutex_take_unit(word)/taken = false/'
	edit sema/sema_table.c 's/while (units) {/if (units) {/'
	fails sema 'lost wakeup'
	expect_in out 'while units are left'
	solution sema locked
	edit locked/sema_table.c 's/^\twaiter = .*tutex_treap_first.*/& if (!waiter) return false;/'
	fails locked 'wake_first() must unlock the root on every path'
	expect_in out 'tutex_peek(&root->nwait)'
	expect "quotes of other labs' answers" "$(grep -cE '^[# ]*(treap|futex)\.[ch]:' out)" 0
}

test_handoff() {
	check_starter_and_solution handoff
	edit handoff/mutex.c 's/(next + ONE(WAITERS)) | me->starving/next + ONE(WAITERS)/'
	edit handoff/mutex.c 's/__atomic_fetch_and(\(&me->mutex->both\), ~(HANDED.*/\
		__atomic_store_n(\1, tutex_peek(\1) \& ~(HANDED | STARVING), __ATOMIC_RELAXED);/'
	fails handoff 'overtook one waiter (we stop at 200): 200.'
	expect_in out "must not undo another thread's change"
	expect_in out 'must leave the STARVING of another waiter'
}

test_fiber() {
	check_starter_and_solution fiber
	edit fiber/worker.c 's/(handoff || /(/'
	fails fiber 'should come in the order RWV, but came as RVW'
}

test_bugs() {
	check_starter_and_solution bugs 'lost wakeup'
	edit bugs/ticket.c 's/TUTEX_WAKE_ALL/2/'
	fails bugs 'lost wakeup'
}

test_a_lock_must_be_fixed_and_not_replaced() {
	solution flag
	cp flag/flag.c flag/peterson.c
	fails flag 'Fix this lock'

	mkdir bugs
	starter bugs starter
	{ echo '#define CHECK_THREADS 2' && cat starter/ticket.c; } >bugs/ticket.c
	fails bugs 'Remove CHECK_THREADS' --lab bugs
}

test_the_library_does_not_supply_a_missing_function() {
	starter fiber
	: >fiber/worker.c
	fails_everything fiber you_must_define_tutex_fiber_park
	starter hybrid
	edit hybrid/hybrid.c 's/^int tutex_hybrid_lock_slow/int hybrid_lock_slow/'
	fails_everything hybrid you_must_define_tutex_hybrid_lock_slow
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
