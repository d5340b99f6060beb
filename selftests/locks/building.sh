#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs built against an installed libtutex, as its users build them.

. "$(dirname "$0")/../../scripts/lib/common.sh"
. "$ROOT/selftests/vm/harness.sh"

PROGRAMS=$ROOT/selftests/locks/programs
STRICT=(-O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/a prefix"
export TUTEX_BACKEND=linux LD_LIBRARY_PATH=$prefix/lib PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# user_runs COMPILER ARGUMENT...
user_runs() {
	local flags

	# shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
	read -a flags < <(pkg-config --cflags --libs tutex)
	"$@" "${STRICT[@]}" "$PROGRAMS/user.c" "${flags[@]}" -o user
	expect backend "$(./user || echo failed)" linux
}

test_c11() {
	user_runs gcc -std=c11
	ldd user >libraries
	expect_in libraries "$prefix/lib/libtutex.so"
}

test_cplusplus() {
	user_runs g++ -std=c++11 -x c++
	user_runs g++ -std=c++20 -x c++
}

test_static() {
	user_runs gcc -static
}

test_each_header_stands_alone() {
	local header

	for header in "$prefix"/include/tutex/{,locks/}*.h; do
		gcc -std=c11 "${STRICT[@]}" -fsyntax-only -x c "$header"
	done
}

test_only_its_own_names_are_exported() {
	nm -D --defined-only --format=just-symbols "$prefix/lib/libtutex.so" >names
	expect_in names tutex_wait
	expect 'foreign names' "$(grep -iv '^tutex_' names)" ''
}

test_thread_sanitizer() {
	local kselftest

	kselftest=$("$SCRIPTS/kernel" source)/tools/testing/selftests
	gcc -O1 -g -D_GNU_SOURCE= -fsanitize=thread -isystem "$kselftest" -I"$prefix/include" \
		-I"$ROOT/common" "$PROGRAMS/sanitized.c" "$ROOT"/selftests/support/*.c \
		"$prefix/lib/libtutex.a" -o sanitized
	export TSAN_OPTIONS=halt_on_error=1
	exits 0 ./sanitized -T racy
	exits 1 ./sanitized -t racy
	expect_in err 'ThreadSanitizer: data race'
}

MAKEFLAGS='' make -s -C "$ROOT" install-library "PREFIX=$prefix"
run_tests "$work" c11 cplusplus static each_header_stands_alone only_its_own_names_are_exported \
	thread_sanitizer
