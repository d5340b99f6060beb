# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What the scripts of this suite share.

# shellcheck disable=SC2034 # the harness reads it
SKIP=4
SUITE=$PWD
# A guest pays dearly for each folder that it searches.
PATH=$(dirname "$(command -v tutex)"):/usr/bin:/bin
# shellcheck source=../vm/harness.sh
. "$SUITE/../vm/harness.sh"

on_the_module() {
	[[ $TUTEX_BACKEND == device ]]
}

# counted ROW: prints that figure of the summary in "err".
counted() {
	awk -v row="$1" '$1 == row { print $2 }' err
}

# expect_some WHAT NUMBER
expect_some() {
	(($2 > 0)) && return
	echo "$1: got '$2', not more than 0"
	return 1
}

# Runs every function test_NAME.
run_all() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	run_tests "$scratch"
}
