#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The command itself: its options, what it passes through, and what it refuses.
# shellcheck disable=SC2016 # the inner shells expand these

. ./common.sh

# ends_as STATUS SCRIPT: with and without --summary, which makes the program a child.
ends_as() {
	exits "$1" tutex run sh -c "$2"
	exits "$1" tutex run --summary sh -c "$2"
}

test_exit_status() {
	ends_as 42 'exit 42'
	exits 127 tutex run no-such-program
	expect_in err 'cannot run no-such-program: No such file'
	exits 126 tutex run "$SUITE/Makefile"
	TUTEX_BACKEND=neither exits 126 tutex run --lock=mutex true
	expect_in err 'TUTEX_BACKEND must be'
}

test_death_by_signal() {
	ends_as 138 'kill -USR1 $$'
	expect_in err 'tutex run: '
}

test_streams_and_arguments() {
	echo input | tutex run -- sh -c 'cat; echo "$1" >&2' sh '--lock two words' >out 2>err
	expect output "$(<out)" input
	expect errors "$(tail -n+2 err)" '--lock two words'
	expect 'with --summary' "$(echo input | tutex run --summary cat 2>err)" input
}

test_signals_reach_the_program() {
	local status=0

	tutex run --summary sh -c 'trap "exit 7" TERM; : >ready; while :; do sleep 0.05; done' 2>err &
	eventually test -e ready
	kill -TERM $!
	wait $! || status=$?
	expect 'exit status' "$status" 7
}

# An alarm outlives exec, and a hangup goes to a session's leader alone: to us, not to the child.
test_signals_from_the_kernel_reach_the_program() {
	exits 7 "$OUTPUT/hang_up" sh -c 'exec tutex run --summary sh -c "$0" 2>err' \
		'trap "exit 7" HUP; echo ready; while :; do sleep 0.05; done'
	exits 142 perl -e 'alarm 1; exec @ARGV' tutex run --summary sleep 100
}

test_usage() {
	exits 2 tutex run
	exits 2 tutex run --lock=flag true
	expect_in err "not 'flag'"
}

test_by_default_the_program_is_unchanged() {
	env -u _ | sort >expected
	exits 0 tutex run env -u _
	sort out | diff expected -
	expect 'lines' "$(wc -l <err)" 1
	expect_in err 'futex calls stay with Linux: the takeover works only in a guest'

	exits 0 tutex run --summary --lock=glibc "$OUTPUT/static"
	expect output "$(<out)" ran
	expect_in err sleeps
}

test_children_are_counted() {
	exits 0 tutex run --summary --lock=futex sh -c '"$0" && "$0" && :' "$OUTPUT/blocked"
	expect 'programs and waits' "$(counted programs) $(counted mutex_waits)" '3 2'
}

# refuses PROGRAM REASON
refuses() {
	exits 126 tutex run --lock=mutex "$1"
	expect_in err "$2"
	expect output "$(<out)" ''
}

test_refusals() {
	refuses "$OUTPUT/static" 'is statically linked'
	PATH=$OUTPUT:$PATH refuses static 'is statically linked'

	cp "$OUTPUT/static" interpreter
	echo '#! ./interpreter -x' >script
	chmod +x script
	refuses ./script 'is statically linked'
}

test_set_uid() {
	((UID == 0)) || { echo 'only root can give a file away' && return "$SKIP"; }
	cp "$OUTPUT/blocked" program
	chown 65534 program
	chmod u+s program
	exits 0 setpriv --no-new-privs tutex run --lock=mutex ./program

	if [[ ,$(findmnt -fno OPTIONS -T .), == *,nosuid,* ]] ||
		grep -q '^NoNewPrivs:.1' /proc/self/status; then
		echo 'the bit has no effect here' && return "$SKIP"
	fi
	refuses ./program 'is set-uid'
	exits 0 tutex run ./program
}

test_one_copy_of_the_library() {
	exits 1 "$OUTPUT/linked"
	exits 0 tutex run --lock=mutex "$OUTPUT/linked"
}

test_a_glibc_other_than_the_builds() {
	ln -s "$OUTPUT/other_glibc" .
	exits 7 tutex run --lock=mutex sh -c 'LD_PRELOAD=$LD_PRELOAD:./other_glibc exec /bin/true'
}

test_pthread_locks_keep_a_fiber_on_its_thread() {
	exits 0 tutex run --lock=mutex "$OUTPUT/in_a_fiber"
	exits 0 tutex run --lock=mutex "$OUTPUT/in_a_fiber-own-copy"
}

test_installed_in_a_path_with_spaces() {
	mkdir -p 'a b/bin' 'a b/lib'
	cp "$(command -v tutex)" 'a b/bin'
	exits 126 'a b/bin/tutex' run --lock=mutex true
	expect_in err 'a b/lib/tutex/libtutex-preload.so'

	cp -r "$OUTPUT/../../lib/tutex" 'a b/lib'
	exits 0 'a b/bin/tutex' run --summary --lock=futex "$OUTPUT/blocked"
	expect waits "$(counted mutex_waits)" 1
}

run_all
