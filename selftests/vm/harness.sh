# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Runs shell functions as tests, and prints TAP. Each starts in an empty folder, ends at its
# first failing command, and is skipped if that command's status is 4.

# expect WHAT ACTUAL WANTED
expect() {
	[[ $2 == "$3" ]] && return
	echo "$1: got '$2', not '$3'"
	return 1
}

# expect_in FILE TEXT
expect_in() {
	grep -qaF -- "$2" "$1" && return
	echo "$1 lacks '$2'"
	return 1
}

# exits STATUS COMMAND...: runs it with its output in the files "out" and "err".
exits() {
	local status=0

	"${@:2}" >out 2>err || status=$?
	((status != SKIP || $1 == SKIP)) || return "$SKIP"
	expect 'exit status' "$status" "$1"
}

# eventually COMMAND...: waits until it succeeds. The limit only keeps a failure finite.
eventually() {
	local deadline=$((SECONDS + 300))

	until "$@"; do
		((SECONDS < deadline)) || { echo "never came true: $*" >&2 && return 1; }
		sleep 0.05
	done
}

# run_tests FOLDER NAME...: runs the functions test_NAME, each in FOLDER/NAME.
run_tests() {
	local name folder number=0 failed=0

	echo 'TAP version 13'
	echo "1..$(($# - 1))"
	for name in "${@:2}"; do
		folder=$1/$name
		number=$((number + 1))
		mkdir "$folder"
		set +e
		(
			set -e
			cd "$folder"
			"test_$name"
		) >"$folder.log" 2>&1 </dev/null
		case $? in
		0) echo "ok $number $name" ;;
		"$SKIP") echo "ok $number $name # SKIP $(tail -qn1 "$folder"/er[r] "$folder.log")" ;;
		*)
			tail -qn40 "$folder"/er[r] "$folder.log" | sed 's/^/# /'
			echo "not ok $number $name"
			failed=1
			;;
		esac
		set -e
	done
	return "$failed"
}
