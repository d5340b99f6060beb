#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Lab folders of format 1 keep their grades. Each expected grade is the one that tutex gave when
# it wrote that format. kernel.sh does the same for the kernel labs.

. common.sh

# grade_is FOLDER RESULTS [OPTION...]: RESULTS has + or - for each test. The folder must not change.
grade_is() {
	local before

	before=$(tar -c "$1" | cksum)
	tutex lab grade --format tap "$1" "${@:3}" >out || true
	expect grade "$(sed -n 's/^ok.*/+/p; s/^not ok.*/-/p' out | tr -d '\n')" "$2" || { cat out && return 1; }
	expect "the folder's checksum" "$(tar -c "$1" | cksum)" "$before"
}

# Makes "tutex" a copy whose course a test may edit.
use_a_copy() {
	mkdir -p copy/bin copy/lib
	cp "$BUILD/bin/tutex" copy/bin
	cp -R "$BUILD/lib/tutex" copy/lib
	cp -R "$BUILD/share" copy
	PATH=$PWD/copy/bin:$PATH
	course=$PWD/copy/share/tutex/course
}

# Three threads take most of the time, and show nothing more about the migration.
use_two_threads() {
	use_a_copy
	sed -i 's/CHECK_THREADS=3/CHECK_THREADS=2/' "$course"/labs/*/lab.json
}

test_untouched_starters_fail() {
	local lab

	for lab in spin futex hybrid sema handoff fiber; do
		old_starter "$lab"
		fails_everything "$lab" '() is not written yet'
		expect "notes on $lab" "$(grep -c 'not used\|you removed' out)" 0
	done
}

test_labs_that_need_no_migration() {
	use_two_threads
	old_answer flag
	grade_is flag ++
	old_answer bugs
	grade_is bugs ++++++
	rm flag/flag.c
	exits 0 tutex lab start flag
	grade_is flag -+
}

# In each lab: a correct answer, and then a wrong one that uses as much old code as is possible.

test_spin() {
	use_two_threads
	old_answer spin
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' spin/*
	grade_is spin +++++
	change_every_function spin/*.[ch]
	edit spin/spin.c 's/LOOKS_FREE(lock) && //'
	grade_is spin +++-+
}

test_futex() {
	use_two_threads
	old_answer futex
	grade_is futex +++++
	change_every_function futex/*.[ch]
	edit futex/futex.h 's/if (was != 1) //'
	grade_is futex ++-++
}

test_hybrid() {
	use_two_threads
	old_answer hybrid
	grade_is hybrid ++++
	change_every_function hybrid/*.c
	edit hybrid/hybrid.c 's/LOOKS = 4/LOOKS = 0/'
	grade_is hybrid -+-+
}

test_sema() {
	use_two_threads
	old_answer sema
	grade_is sema +++++
	change_every_function sema/*.c
	edit sema/sema_table.c 's/enqueue(root, waiter, lifo);/enqueue(root, waiter, false);/
		s/bool got = .*/bool got = false;/'
	grade_is sema --+--
}

test_handoff() {
	use_two_threads
	old_answer handoff
	grade_is handoff +++++
	change_every_function handoff/*.c
	edit handoff/mutex.c 's/(next + ONE(WAITERS)) | me->starving/next + ONE(WAITERS)/'
	grade_is handoff +++-+
}

test_fiber() {
	old_answer fiber
	grade_is fiber +++++++++
	change_every_function fiber/*.c
	edit fiber/worker.c 's/ && !handoff//'
	grade_is fiber +++++-+++
}

test_changes_outside_the_cut_functions_count() {
	old_answer fiber
	edit fiber/worker.c 's/STREAK_MAX 64/STREAK_MAX 0/'
	grade_is fiber +++---+++
}

test_a_change_that_cannot_be_used_is_reported() {
	use_a_copy
	edit "$course/userlib/fiber/worker.c" 's/\btake_next\b/take_slot/g'
	old_answer fiber
	edit fiber/worker.c 's/^\tworker->streak++;/\tworker->streak += 1;/; /^static bool is_on_cpu/,/^}/d'
	printf '#undef STREAK_MAX\n#define STREAK_MAX 1\n' >>fiber/worker.c
	for format in text tap junit gradescope; do
		exits 0 tutex lab grade --format "$format" fiber
		expect_in out 'worker.c: your change to take_next() is not used'
		expect_in out 'worker.c: you removed is_on_cpu()'
		expect_in out 'worker.c: your change to STREAK_MAX affects only'
	done
}

test_a_helper_may_have_a_name_that_tutex_took_later() {
	use_a_copy
	echo 'static void parks(void) {}' >>"$course/userlib/fiber/worker.c"
	old_answer fiber
	grade_is fiber +++++++++
}

test_messages_give_the_students_lines() {
	old_answer futex
	edit futex/futex.c 's/if (!was)/if (!wos)/'
	fails_everything futex "futex.c:$(grep -n wos futex/futex.c | cut -d: -f1):"

	use_two_threads
	old_answer spin
	edit spin/spin.h 's/__ATOMIC_RELEASE/__ATOMIC_RELAXED/'
	fails spin "spin.h:$(grep -n RELAXED spin/spin.h | cut -d: -f1)"
	expect_in out '__atomic_exchange_n(&lock->locked, 0, __ATOMIC_RELAXED);'
}

test_unfinished_text_gets_a_grade() {
	local ending

	for ending in '/*' \"\\ '}}}' 'int f() {' '#include' '#define' '#if 1'; do
		old_answer fiber
		printf %s "$ending" >>fiber/worker.c
		fails_everything fiber 'does not compile'
	done
	old_answer fiber
	edit fiber/worker.c '/^void tutex_fiber_give_way/,/^}/d'
	fails_everything fiber you_must_define
}

test_a_class_may_mix_formats_and_lack_lab_txt() {
	need_isolation
	old_answer fiber class/old
	old_starter fiber class/old-starter
	solution fiber class/new
	rm class/*/lab.txt
	starter fiber class/old-file-in-new-folder
	cp class/old/worker.c class/old-file-in-new-folder
	exits 0 tutex lab grade --lab fiber --class results class
	expect summary "$(xargs <out)" '9/9 new 9/9 old 9/9 old-file-in-new-folder 0/9 old-starter'
	expect migrated "$(grep -c 'older tutex' results/results.tap)" 3
}

test_start_does_not_mix_formats() {
	old_answer spin
	rm spin/spin.h
	cp -R spin saved
	exits 2 tutex lab start spin
	expect_in err 'started by an older tutex'
	diff -r spin saved

	printf 'spin\nformat 3\n' >spin/lab.txt
	exits 2 tutex lab grade spin
	expect_in err 'made by a newer tutex'
}

TESTS_AT_ONCE=$(nproc) run_all
