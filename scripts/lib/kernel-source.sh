# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# The distribution's kernel source: its archive, and the few parts that user space needs.

# Prints the folder that holds those parts, and the archive as "archive".
kernel_source() {
	cached "$CACHE/source" fetch_source "$DEFAULT_SERIES"
	echo "$CACHE/source"
}

# The same for the kernel called "newest".
newest_source() {
	local series

	series=$(kernel_release "$(newest_kernel "$HOST_ARCH")" | grep -o '^[0-9]*\.[0-9]*')
	[[ -d $CACHE/source-$series ]] || use_debian stable-backports
	cached "$CACHE/source-$series" fetch_source "$series"
	echo "$CACHE/source-$series"
}

# fetch_source SERIES
fetch_source() {
	local package=linux-source-$1

	apt_refresh "$HOST_ARCH"
	apt_has "$HOST_ARCH" "$package" ||
		package=$(apt_depends "$HOST_ARCH" linux-source '^linux-source-')
	[[ -n $package ]] || die "this distribution has no kernel source package"
	apt_unpack "$HOST_ARCH" "$package"
	find usr/src -type f -name 'linux-source-*.tar.*' -exec mv {} archive ';'
	rm -r usr
	tar -xf archive --strip-components=1 --no-same-owner --wildcards \
		--no-wildcards-match-slash \
		'*/tools/testing/selftests/'{'kselftest*',lib.mk,run_kselftest.sh,futex} \
		'*/tools/'{arch,include,scripts} \
		'*/scripts/'{checkpatch.pl,const_structs.checkpatch,spelling.txt,subarch.include}
}
