# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What the graders' scripts share. tools/lab/run_test.c reads their output and exit status.

set -euo pipefail

DOES_NOT_COMPILE=10
CRASHED=11

# compile COMMAND...: runs it within limits on CPU time, memory and file size.
compile() {
	timeout --foreground 600 prlimit --cpu=30 --as=$((2 << 30)) --fsize=$((64 << 20)) --core=0 \
		"$@" >"$TMPDIR/compiled" 2>&1 && return
	sed -e '/^make\(\[[0-9]*\]\)\?: /d' -e "s|$TMPDIR/[^ :]*/||g; s|$PWD/||g" -e 60q "$TMPDIR/compiled"
	exit "$DOES_NOT_COMPILE"
}

# crashed LINE...
crashed() {
	printf '%s\n' "$@"
	exit "$CRASHED"
}
