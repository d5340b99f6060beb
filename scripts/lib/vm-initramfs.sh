# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# The guest's initramfs: its first process, its drivers, and the job that it is to do.

# vm_program host|guest|tsc ARCH: compiles that program of vm-programs/, and prints its path.
vm_program() {
	local dir

	dir=$CACHE/vm-programs/$1-$2-$(cat "$SCRIPTS"/vm-programs/*.[ch] | digest)
	cached "$dir" "$(cross_prefix "$2")gcc" -std=gnu11 -D_GNU_SOURCE -O2 -Wall -Wextra -static -s \
		-o vm "$SCRIPTS/vm-programs/channel.c" "$SCRIPTS/vm-programs/$1"*.c
	echo "$dir/vm"
}

# foreign_programs ARCH: prints a folder whose "foreign" goes over the host's root, to give a
# guest of another architecture a shell, the basic commands and a C library.
foreign_programs() {
	cached "$CACHE/foreign-$1" fetch_foreign_programs "$1"
	echo "$CACHE/foreign-$1"
}

fetch_foreign_programs() {
	local prefix

	prefix=$(cross_prefix "$1")
	apt_refresh "$1"
	mkdir -p packages foreign/{bin,usr/bin}
	(cd packages && apt_unpack "$1" busybox-static bash-static)
	find packages -type f -path '*/bin/busybox' -exec mv {} foreign/bin/busybox ';'
	find packages -type f -path '*/bin/bash-static' -exec mv {} foreign/bin/bash ';'
	rm -r packages
	ln -s /bin/busybox foreign/usr/bin/env
	ln -s "/usr/${prefix%-}/lib" foreign/lib
	ln -s lib foreign/lib64
}

# job_field NAME STRING...: see struct job in vm-programs/guest.h.
job_field() {
	if (($# > 1)); then printf '%s\0' "${@:2}"; fi >"job/$1"
}

# archive FOLDER NAME...: prints a cpio archive of those parts of FOLDER.
archive() {
	(cd "$1" && find "${@:2}" | cpio --quiet -o -H newc -R 0:0)
}

# initramfs ARCH BOOT_FILES COMMAND...: prints it. COMMAND calls job_field for each field.
initramfs() (
	local guest stage foreign

	guest=$(vm_program guest "$1")
	if [[ $1 != "$HOST_ARCH" ]]; then
		foreign=$(foreign_programs "$1")
		archive "$foreign" foreign
	fi
	archive "$2" drivers

	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	cd "$stage" || exit
	cp "$guest" init
	mkdir job
	"${@:3}"
	archive . init job
)
