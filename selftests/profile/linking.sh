#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The observer library reaches a program however that is linked, and is in no program by default.
# shellcheck disable=SC2317 # run_all calls the tests

# shellcheck source=common.sh
. ./common.sh

LIB=$PROGRAMS/../../lib

count_observers() {
	nm "$1" | grep -cE ' [Tt] tutex_(event_log|profile|order)_start$' || true
}

test_only_the_observer_library_holds_observers() {
	expect 'in the observer library' "$(count_observers "$LIB/tutex/libtutex-observe.so")" 3
	for file in "$PROGRAMS"/orders{,-unobserved} "$LIB"/{libtutex.{a,so},tutex/libtutex-preload.so}; do
		expect "in $file" "$(count_observers "$file")" 0
	done
}

test_each_way_of_linking() {
	for program in orders-no-pie orders-asan orders-static; do
		finds 1 "$program" inversion
	done
}

test_copies_of_libtutex_share_one_observer() {
	finds 1 two_copies "$PROGRAMS/plugin.so"
}

test_a_static_program_is_told_what_to_link() {
	for command in record profile order; do
		exits "$([[ $command == order ]] && echo 125 || echo 0)" under "$command" -- orders-unobserved inversion
		expect_in err "link $(realpath "$LIB")/tutex/libtutex-observe.o into it"
	done
}

test_a_prefix_with_a_space() {
	mkdir -p 'a b'/{bin,lib/tutex}
	cp "$(command -v tutex)" 'a b/bin'
	exits 125 'a b/bin/tutex' order true
	expect_in err 'a b/lib/tutex/libtutex-observe.so'
	cp "$LIB/tutex/libtutex-observe.so" 'a b/lib/tutex'
	exits 0 'a b/bin/tutex' order "$PROGRAMS/orders" inversion
	expect_inversion
}

test_a_32_bit_child() {
	[[ -e $LIB/tutex/platform ]] || exit "$SKIP"
	cc -m32 -x c -o narrow - <<-'END'
		#include <pthread.h>
		pthread_mutex_t locks[2];
		int main(void)
		{
			for (int i = 0; i < 2; i++) {
				pthread_mutex_lock(&locks[i]);
				pthread_mutex_lock(&locks[!i]);
				pthread_mutex_unlock(&locks[!i]);
				pthread_mutex_unlock(&locks[i]);
			}
		}
	END
	exits 0 tutex order -- sh -c './narrow && :'
	expect_in err '1 fault found'
	if grep 'ld.so' err; then false; fi
}

run_all
