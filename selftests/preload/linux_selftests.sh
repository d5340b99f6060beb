#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each command of Linux's own futex selftests must pass under `tutex run` if it passes without.
#
# They sleep for a few milliseconds and trust that another thread has run meanwhile. So they get
# a guest whose clock counts instructions, where that is true however busy the host is.

if [[ ${1-} != --in-guest ]]; then
	exec ../../scripts/vm --icount --timeout 280 -- "$0" --in-guest "$OUTPUT/linux/functional"
fi

# This one makes only priority-inheriting calls, which Linux keeps.
ONLY_PI=./futex_requeue_pi_signal_restart

# These also wait on words in shared files, which go to the module only on request.
WITH_FILES='./futex_wait?(v)'

# Sets $served to the number of calls that the module has counted since last time.
count_served() {
	local name value sum=0

	tutex stats >counters
	while read -r name value; do
		[[ $name != @(waits|wakes|requeues) ]] || sum=$((sum + value))
	done <counters
	served=$((sum - total))
	total=$sum
}

# Some exit with 0 even after a failure.
passes() {
	"$@" >out 2>&1 </dev/null && [[ $(<out) != *'not ok'* ]]
}

passes_on_tutex() {
	local status=0

	passes tutex run "$@" || status=1
	# shellcheck disable=SC2053 # a pattern
	[[ $status == 1 || $1 != $WITH_FILES ]] || passes tutex run --own-files "$@" || status=1
	count_served
	[[ $status == 0 && ($served -gt 0 || $1 == "$ONLY_PI") ]]
}

# judge NUMBER COMMAND...
judge() {
	if ! passes "${@:2}"; then
		echo "ok $1 ${*:2} # SKIP fails without tutex too"
	elif passes_on_tutex "${@:2}"; then
		echo "ok $1 ${*:2} (the module served $served calls)"
	else
		sed 's/^/# /' out
		echo "not ok $1 ${*:2} (the module served $served calls)"
		return 1
	fi
}

# Reading from the host takes no instructions, and lets that clock jump ahead. Have it done now.
cd "$(mktemp -d)" && cp "$2"/* . && tutex run true || exit
PATH=$(dirname "$(command -v tutex)"):/usr/bin:/bin

mapfile -t commands < <(sed -n 's/ *.COLOR//; /^\.\/futex/p' run.sh | awk '!seen[$0]++')
((${#commands[@]})) || { echo 'Bail out! run.sh names no tests' && exit 1; }

echo 'TAP version 13'
echo "1..${#commands[@]}"
failed=0 total=0
count_served
for index in "${!commands[@]}"; do
	read -ra words <<<"${commands[index]}"
	judge $((index + 1)) "${words[@]}" || failed=1
done
exit "$failed"
