#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# With scripts/vm --takeover, "tutex top" shows a thread that knows nothing of tutex.

. ../../scripts/lib/common.sh
. ../vm/harness.sh

test_top_shows_a_thread_of_xz() {
	local status=0

	# xz starts a thread for its first block, and that waits for more input.
	"$SCRIPTS/vm" --takeover --cpus 1 --timeout 250 -- bash -c '
		{ seq 20000; sleep 300; } | xz -T2 -0 >/dev/null &
		until tutex top --once | grep " xz "; do sleep 0.1; done' >out 2>err || status=$?
	! grep -q 'tutex_takeover.ko: Operation not supported' err || return "$SKIP"
	expect 'exit status' "$status" 0
	expect_in out bucket
}

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
run_tests "$work" "$@"
