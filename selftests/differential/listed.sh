#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The test and the ioctl reference must name the same differences.

tested=$(sed -n 's/^\t{ "\([a-z-]*\)",.*/\1/p' differences.c)
# shellcheck disable=SC2016 # the backquotes are Markdown's
listed=$(sed -n '/^## Differences/,$s/^| `\([a-z-]*\)` |.*/\1/p' ../../docs/ioctl.md)

echo 1..1
if [[ -n $tested ]] && diff <(echo "$tested") <(echo "$listed"); then
	echo 'ok 1 docs/ioctl.md lists each intended difference'
else
	echo 'not ok 1 docs/ioctl.md lists each intended difference'
	exit 1
fi
