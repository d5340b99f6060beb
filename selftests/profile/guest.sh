#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Both commands, on the module.
# shellcheck disable=SC2317 # run_all calls the tests

# shellcheck source=common.sh
. ./common.sh

test_profile() {
	for program in waits waits-posix; do
		profiles "$program" two_locks
		expect_in err 'device backend'
		expect_two_locks
	done
}

test_order() {
	finds 1 orders-posix inversion
	expect_in err 'device backend'
	expect_inversion
}

run_all
