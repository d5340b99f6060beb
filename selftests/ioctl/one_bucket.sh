#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Runs the essential tests again with a table of one bucket, where every word collides.

programs=(wait wake requeue wake_op wait_any swap long_queues)

# reload [PARAMETER...]
reload() {
	rmmod tutex && insmod "$TUTEX_MODULE" "$@"
}

echo 'TAP version 13'
if [[ ! -v TUTEX_MODULE ]]; then
	echo "1..0 # SKIP it would replace this machine's module"
	exit 4
fi
echo "1..${#programs[@]}"

trap reload EXIT
reload table_bits=0 || exit
[[ $(</sys/module/tutex/parameters/table_bits) == 0 ]] || exit

for i in "${!programs[@]}"; do
	if log=$("$OUTPUT/${programs[i]}" 2>&1); then
		echo "ok $((i + 1)) ${programs[i]}"
	else
		echo "# ${log//$'\n'/$'\n'# }"
		echo "not ok $((i + 1)) ${programs[i]}"
	fi
done
