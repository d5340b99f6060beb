#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs print the same with the takeover as without it, and the module serves their waits.
# bench/takeover does the same for Go, Java, Node, Python and stress-ng.

. ./common.sh

programs=(sweep static openmp)
[[ $HOSTTYPE != x86_64 ]] || programs+=(sweep32)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

behaves_the_same() {
	local before

	before=$(count_waits)
	"$OUTPUT/$1" 200 >"$work/out" || return
	diff "$work/$1" "$work/out" | sed -n '1,20s/^/# /p'
	[[ -s $work/out ]] && cmp -s "$work/$1" "$work/out" && (($(count_waits) > before))
}

for program in "${programs[@]}"; do
	"$OUTPUT/$program" 200 >"$work/$program" || exit
done

echo 'TAP version 13'
load_takeover_or_skip
echo "1..${#programs[@]}"
number=0 failed=0
for program in "${programs[@]}"; do
	if behaves_the_same "$program"; then
		echo "ok $((++number)) $program"
	else
		echo "not ok $((++number)) $program"
		failed=1
	fi
done
unload_takeover && exit "$failed"
