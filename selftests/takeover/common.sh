# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# For scripts that compare a guest without the takeover to the same guest with it.

# The status is 4 if the module says that it does not support this kernel.
load_takeover() {
	local message

	message=$(LC_ALL=C insmod /dev/tutex-takeover.ko enabled=1 2>&1) && return
	echo "$message" >&2
	[[ $message != *'not supported'* ]] || return 4
	return 1
}

load_takeover_or_skip() {
	load_takeover && return
	(($? == 4)) || exit 1
	echo '1..0 # SKIP the takeover does not support this kernel'
	exit 4
}

unload_takeover() {
	echo N >/sys/module/tutex_takeover/parameters/enabled && rmmod tutex_takeover
}

# Prints how many waits the module has served.
count_waits() {
	tutex stats | sed -n 's/^waits //p'
}
