#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Usage: selftests/takeover/linux_selftests.sh [KERNEL]
#
# Each of Linux's own futex selftests must pass with the takeover if it passes without. They come
# from the newest kernel's source for that kernel, and otherwise from the distribution's.
#
# They sleep for a few milliseconds and trust that another thread has run meanwhile. So they get
# a guest whose clock counts instructions, where that is true however busy the host is.

here=$(realpath "$(dirname "$0")")

if [[ ${1-} != --in-guest ]]; then
	. "$here/../../scripts/lib/common.sh"
	kernel=${1:-default} source=source
	[[ $kernel != newest ]] || source=newest-source
	source=$("$SCRIPTS/kernel" "$source")/tools
	built=$BUILD/selftests/takeover/linux-$(digest <<<"$source")

	# The tests may need headers that are newer than this machine's.
	headers=''
	[[ $kernel != newest ]] || headers="-idirafter $source/include/uapi"
	mkdir -p "$built"
	env -i PATH="$PATH" make -s -k -C "$source/testing/selftests/futex/functional" msg= \
		OUTPUT="$built" KHDR_INCLUDES="$headers" >&2
	cp "$source/testing/selftests/futex/functional/run.sh" "$built"
	exec "$SCRIPTS/vm" --kernel "$kernel" --icount --timeout 1500 -- \
		"$here/${0##*/}" --in-guest "$built"
fi

. "$here/common.sh"

# Some exit with 0 even after a failure.
passes() {
	local words

	read -ra words <<<"$1"
	"${words[@]}" >out 2>&1 </dev/null && [[ $(<out) != *'not ok'* ]]
}

# Reading from the host takes no instructions, and lets that clock jump ahead. Have it done now.
cd "$(mktemp -d)" && cp "$2"/* . && count_waits >/dev/null || exit

# Those that run.sh names, with its options, and then those that it leaves out.
mapfile -t commands < <(sed -n 's/ *.COLOR//; /^\.\/futex/p' run.sh | awk '!seen[$0]++')
[[ ! -x robust_list ]] || commands+=(./robust_list)

declare -A passes_without=()
for command in "${commands[@]}"; do
	! passes "$command" || passes_without[$command]=1
done
((${#passes_without[@]})) || { echo 'Bail out! none passes without the takeover' && exit 1; }

echo 'TAP version 13'
load_takeover_or_skip
echo "1..$((${#commands[@]} + 1))"
number=0 failed=0
for command in "${commands[@]}"; do
	if [[ -z ${passes_without[$command]-} ]]; then
		echo "ok $((++number)) $command # SKIP fails without the takeover too"
	elif passes "$command"; then
		echo "ok $((++number)) $command"
	else
		sed 's/^/# /' out
		echo "not ok $((++number)) $command"
		failed=1
	fi
done

waits=$(count_waits)
((waits)) || { printf 'not ' && failed=1; }
echo "ok $((++number)) the module served $waits waits"
exit "$failed"
