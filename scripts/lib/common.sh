# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2034
# What every script shares: where things are, how to fail, how to fill a cache safely.

set -euo pipefail
shopt -s inherit_errexit nullglob

SCRIPTS=$(realpath "${BASH_SOURCE[0]%/*}/..")
ROOT=${SCRIPTS%/*}
CACHE=${XDG_CACHE_HOME-}/tutex
[[ ${XDG_CACHE_HOME-} == /* ]] || CACHE=~/.cache/tutex
BUILD=${BUILD:-build}
[[ $BUILD == /* ]] || BUILD=$ROOT/$BUILD

# Architectures go by the kernel's names: x86_64 and arm64.
HOST_ARCH=${HOSTTYPE/aarch64/arm64}

# The exit status that kselftest reads as "skipped".
SKIP=4

# The builds that we start must not inherit the options of a make that started us.
unset MAKEFLAGS MAKELEVEL MFLAGS MAKEOVERRIDES
# With CDPATH set, "cd tree" could enter an unrelated folder.
unset CDPATH

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "${FAILURE:-1}"
}

skip() {
	say "$@"
	exit "$SKIP"
}

# Prints the comment that heads the running script.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0"
}

# Prints a short hash of standard input.
digest() {
	sha256sum | cut -c1-12
}

# cross_prefix ARCH: prints what goes before "gcc" to compile for ARCH.
cross_prefix() {
	[[ $1 == "$HOST_ARCH" ]] || echo "${1/arm64/aarch64}-linux-gnu-"
}

# kernel_has KDIR OPTION: is CONFIG_OPTION built into that kernel?
kernel_has() {
	grep -qx "CONFIG_$2=y" "$1/include/config/auto.conf"
}

# kernel_arch KDIR
kernel_arch() {
	if kernel_has "$1" ARM64; then echo arm64; else echo x86_64; fi
}

# kernel_release KDIR: prints what "uname -r" says under that kernel.
kernel_release() {
	cut -d'"' -f2 "$1/include/generated/utsrelease.h"
}

# kbuild_path PATH: refuses a path that Kbuild cannot handle.
kbuild_path() {
	local advice='move it'

	[[ $1 == *[[:space:]:,=\;\&\(\)#%\$\'\"\\]* ]] || return 0
	[[ $1/ != "$BUILD"/* ]] || advice='set BUILD'
	[[ $1 != "$CACHE"/* ]] || advice='set XDG_CACHE_HOME'
	die "Kbuild cannot work in '$1': $advice to a path without spaces or any of :,=;&()#%\$'\"\\"
}

# locked FILE COMMAND...: runs COMMAND in a subshell that holds the lock FILE.
locked() (
	if ! mkdir -p "${1%/*}" || ! : >>"$1"; then
		[[ $1 != "$BUILD"/* ]] || die "cannot write in $BUILD: set BUILD to another folder"
		die "cannot write in $CACHE: set XDG_CACHE_HOME to another folder"
	fi
	exec {lock}>>"$1"
	if ! flock -w 10 "$lock"; then
		say "waiting for another run, which holds $1"
		flock "$lock"
	fi
	"${@:2}"
)

# cached DIR COMMAND...: unless DIR exists, makes it by running COMMAND in an empty folder.
# That folder becomes DIR only once COMMAND has succeeded, so DIR is never seen half made.
cached() {
	[[ -d $1 ]] || locked "$1.lock" fill_cache "$@" >&2
}

fill_cache() {
	[[ ! -d $1 ]] || return 0
	rm -rf "$1.partial"
	mkdir "$1.partial"
	cd "$1.partial"
	"${@:2}"
	mv -T "$1.partial" "$1"
}
