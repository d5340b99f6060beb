# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What this suite's scripts share.

. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
. "$ROOT/selftests/vm/harness.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the subcommands that the sources define.
commands() {
	grep -rhoP 'DEFINE_COMMAND\("\K\w+' "$ROOT"/{tools,checker} | sort
}
