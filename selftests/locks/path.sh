#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A reader who steps through a contended lock and its unlock meets only a few library files.

. "$(dirname "$0")/../../scripts/lib/common.sh"
. "$ROOT/selftests/vm/harness.sh"

# visits_at_most LOCK FILES LINES
visits_at_most() {
	local files lines

	"$OUTPUT/traced" "$1" >addresses
	mapfile -t files < <(sort -u addresses | addr2line -e "$OUTPUT/traced" | cut -d: -f1 |
		xargs -d '\n' realpath | grep -v /selftests/ | sort -u)
	wc -l "${files[@]}" | tee visited
	expect_in visited "locks/$1.c"
	expect_in visited backend/device.c
	lines=$(cat "${files[@]}" | wc -l)
	((${#files[@]} <= $2 && lines <= $3)) || die "${#files[@]} files, $lines lines"
}

test_futex() {
	visits_at_most futex 7 700
}

test_mutex() {
	visits_at_most mutex 10 1100
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
run_tests "$work" futex mutex
