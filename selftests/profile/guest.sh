#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Both commands, on the module: one linked and one preloaded. Reading symbols is slow in a guest.
# shellcheck disable=SC2317 # run_all calls the tests

# shellcheck source=common.sh
. ./common.sh

test_profile() {
	profiles waits two_locks
	expect_in err 'device backend'
	expect_two_locks
}

test_order() {
	finds 1 orders-rung inversion
	expect_in err 'device backend'
	expect_inversion
}

run_all
