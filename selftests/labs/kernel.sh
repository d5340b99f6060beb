#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The kernel labs, which are graded in the debug guest. The folders named "old" are of format 1.

. common.sh

# in_class LAB: grades the folders in "class", all at once.
in_class() {
	need_isolation
	"$SCRIPTS/kernel" debug >/dev/null
	exits 0 tutex lab grade --lab "$1" --class results class
}

test_table() {
	mkdir class
	starter table class/starter
	solution table class/solution
	solution table class/late
	edit class/late/table.c '/^int tutex_table_add/,/^}/ { /tutex_bucket_enter/d
		s/err = tutex_word_compare.*/& tutex_bucket_enter(bucket);/ }'
	old_answer table class/old
	change_every_function class/old/*.c
	old_answer table class/old-wrong
	edit class/old-wrong/wake.c 's/(w->bitset & bits) && //'
	in_class table
	expect summary "$(xargs <out)" '0/7 late 7/7 old 6/7 old-wrong 7/7 solution 0/7 starter'
	expect_in results/results.tap 'must count itself'
	expect_in results/results.tap 'tutex_table_add() is not written yet'
}

test_treap() {
	mkdir class
	starter treap class/starter
	solution treap class/solution
	solution treap class/oops
	edit class/oops/treap.c 's/while (\*link && !tutex_key_equal/while (!tutex_key_equal/'
	solution treap class/wrong
	edit class/wrong/treap.c 's/smaller->priority <= larger->priority/true/'
	old_answer treap class/old
	change_every_function class/old/treap.c
	in_class treap
	expect summary "$(xargs <out)" '3/3 old 0/3 oops 3/3 solution 0/3 starter 2/3 wrong'
	expect_in results/gradescope/starter/results.json 'find_link() is not written yet'
	expect_in results/gradescope/oops/results.json 'The kernel oopsed'
	expect_in results/gradescope/wrong/results.json 'priority'
}

run_all
