#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tutex order.
# shellcheck disable=SC2317 # run_all calls the tests

# shellcheck source=common.sh
. ./common.sh

# both COUNT SCENARIO...: on libtutex's locks, and on glibc's.
both() {
	finds "$1" orders "${@:2}"
	finds "$1" orders-posix "${@:2}"
}

test_inversion() {
	for program in orders orders-shared orders-posix orders-rung; do
		finds 1 "$program" inversion
		expect_inversion
	done
	both 0 forwards forwards
	finds 1 orders up_the_rungs down_the_rungs
}

# clang writes no index of addresses, unless it is asked to.
test_lines_without_an_index() {
	objcopy --remove-section=.debug_aranges "$PROGRAMS/orders" orders
	exits 0 tutex order -- ./orders inversion
	expect_inversion
}

test_a_long_cycle_is_found_as_it_closes() {
	both 0 open_ring
	both 1 open_ring close_ring
	expect links "$(grep -c '^  Holding ring' err)" 1000
}

test_random_orders_against_a_plain_search() {
	exits 0 under order -- orders random_orders
	(($(cat out) > 10))
	expect_in err "tutex order: $(cat out) faults"
}

test_one_fault_is_reported_once() {
	both 1 repeated_inversion
}

test_calls_that_give_up() {
	both 0 forwards try_backwards
	both 1 forwards backwards_past_try
}

test_waiting_leaves_the_orders_alone() {
	both 1 forwards contend backwards
}

test_a_lock_that_another_thread_unlocks() {
	both 0 pass_apple_on backwards
}

test_readers() {
	both 0 fair read_both_ways read_twice
	both 0 fair read_both_ways write_north
	both 1 fair write_north write_south read_both_ways
	both 1 fair read_both_ways write_north write_south
	expect_in err write_north
	expect_in err write_south
	both 1 fair read_twice write_north
	both 0 fair read_under_write write_under_read
	both 1 fair read_under_write write_under_read write_south
	both 0 prefer_readers write_north write_south read_both_ways read_twice
	both 0 prefer_readers read_under_write write_under_read write_south
	both 1 prefer_readers read_under_write read_under_other_write
}

test_reused_memory() {
	both 0 forwards zero_berry backwards
	both 1 forwards zero_berry backwards forwards
	both 0 reuse_stack
	both 0 reuse_spin
	both 0 forwards_by_unmapped backwards
}

test_cpp() {
	exits 0 tutex order -- tutex run -- "$PROGRAMS/accounts"
	expect_in err ': 0 faults'
	exits 0 tutex order -- "$PROGRAMS/accounts" inverted
	expect_in err 'bank::audit -> bank::ledger -> bank::audit'
	expect 'the first frame' "$(grep -m1 -A1 Holding err | awk 'END { print $1 }')" bank::nest
}

test_ranks() {
	finds 0 orders rank forwards try_backwards
	finds 0 orders rank zero_berry backwards
	finds 1 orders rank backwards
	expect_in err 'Holding berry (rank 20), a thread asked for apple (rank 10)'
	expect stacks "$(grep -c ' backwards orders.c:' err)" 2
	exits 0 "$PROGRAMS/orders" rank backwards
	[[ ! -s err ]]
}

test_fibers() {
	finds 0 orders fibers_side_by_side
	finds 1 orders forwards backwards_in_fiber
	expect_in err nest_across_yield
}

test_a_child_inherits_the_orders() {
	both 1 forwards backwards_in_child
	expect_inversion
}

test_locks_inside_malloc() {
	for program in allocator allocator-posix allocator-rung; do
		finds 1 "$program"
		expect_in err 'bins -> arena -> bins'
	done
}

test_a_real_deadlock_is_reported_while_it_lasts() {
	tutex order -o report -- "$PROGRAMS/orders" deadlock &
	eventually grep -qs 'possible deadlock: apple -> apple' report
	kill $!
	wait $! || expect status $? 143
	expect_in report '1 fault found'
}

test_exit_status() {
	exits 137 under order --fault-status 9 -- orders inversion crash
	expect_inversion
	exits 9 under order --fault-status 9 -- orders inversion
	exits 0 under order --fault-status 9 -- orders forwards
	exits 127 tutex order ./missing
}

test_a_check_that_saw_nothing_or_did_not_finish_is_no_pass() {
	exits 125 tutex order true
	mv err nothing
	expect_in nothing 'nothing was checked'
	exits 137 under order -- orders-posix forwards crash
	mv err killed
	expect_in killed 'the check did not finish'
	exits 0 under order -- orders-posix hold_too_many
	expect_in err 'the check is incomplete'
	if grep '0 faults' nothing killed err; then false; fi
}

test_a_limit_is_reported() {
	both 1 hold_too_many inversion
	expect_in err 'Limit reached: 64 locks held at once'
}

run_all
