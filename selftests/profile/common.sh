# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What the scripts of this suite share.

PROGRAMS=$(realpath "$OUTPUT")
# shellcheck source=../preload/common.sh
. ../preload/common.sh

# under COMMAND [OPTION...] -- PROGRAM [ARGUMENT...]: the PROGRAM NAME-rung is NAME-posix on a rung.
under() {
	local command=(tutex)

	while [[ $1 != -- ]]; do
		command+=("$1")
		shift
	done
	[[ $2 != *-rung ]] || command+=(-- tutex run --lock=mutex)
	"${command[@]}" -- "$PROGRAMS/${2/%-rung/-posix}" "${@:3}"
}

# profiles PROGRAM SCENARIO...: leaves the files "blocked", "unlocks", "err", and the program's "out".
profiles() {
	exits 0 under profile --blocked blocked --unlocks unlocks -- "$@"
}

# total FILE PATTERN: the nanoseconds of the folded stacks that match.
total() {
	grep -E -- "$2" "$1" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# expect_total FILE LOCK [PATTERN]: it is within 10% of what the program measured.
expect_total() {
	local got measured

	got=$(total "$1" "${3-}.*\[$2\] ")
	measured=$(awk -v lock="$2" '$1 == lock { sum += $2 } END { printf "%.0f\n", sum }' out)
	echo "$1 $2: $got ns, and the program measured $measured"
	((measured > 0 && got * 10 >= measured * 9 && got * 10 <= measured * 11))
}

# section TITLE: that part of the report.
section() {
	sed -n "/^$1/,/^\$/p" err
}

# figure COLUMN LOCK: from the table of locks.
figure() {
	section Locks | awk -v column="$1" -v lock="$2" '$7 == lock { print $column }'
}

expect_two_locks() {
	expect ranking "$(awk '/mutex\)$/ && /hot|warm/ { printf "%s ", $7 }' err)" 'hot warm '
	expect_total blocked hot wait_for_hot
	expect_total blocked warm wait_for_warm
	expect_total unlocks hot
	expect_total unlocks warm
	# The waiters unlock too, but at once.
	(($(total unlocks ';hog;\[hot') > $(total unlocks 'wait_for_hot')))
}

# finds COUNT PROGRAM SCENARIO...
finds() {
	echo "scenarios: ${*:2}"
	exits 0 under order -- "${@:2}"
	expect_in err "tutex order: $1 fault"
	if grep 'No lock was seen' err; then false; fi
}

expect_inversion() {
	expect_in err 'possible deadlock: berry -> apple -> berry'
	grep -A3 'Holding apple, a thread asked for berry' err | grep -q ' forwards orders.c:[0-9]'
	grep -A3 'Holding berry, a thread asked for apple' err | grep -q ' backwards orders.c:[0-9]'
}
