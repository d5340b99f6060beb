# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Which QEMU runs the guest.
#
# An x86 kernel switches a tracepoint by patching its own code. Before 8.1, QEMU's emulator can
# leave another CPU with a translation of the half-patched code, and the guest dies of
# "Oops: int3". Debian 12 has 7.2, so there the QEMU of Debian's stable release is unpacked.

# add_emulator ARCH kvm|tcg|icount CPUS: starts the array "qemu".
add_emulator() {
	local program=qemu-system-${1/arm64/aarch64} folder=$CACHE/qemu

	if [[ $1-$2 == x86_64-tcg && $3 != 1 && -f /etc/debian_version &&
		$("$program" --version) == 'QEMU emulator version 7.'* ]]; then
		# Run as a background job, since "if" and "||" turn off "set -e" inside it.
		cached "$folder" fetch_emulator "$folder" &
		if wait $!; then
			qemu+=("$folder/usr/bin/$program" -L "$folder/usr/share/seabios"
				-L "$folder/usr/share/qemu")
			return
		fi
		say "using this machine's QEMU after all: switch tracepoints only with --cpus 1"
	fi
	qemu+=("$program")
}

# fetch_emulator FOLDER: fills this folder, which is to become FOLDER.
fetch_emulator() {
	local packages

	say "this machine's QEMU can crash an emulated guest of several CPUs, so a later one is used"
	use_debian stable
	mapfile -t packages < <(apt_closure "$HOST_ARCH" qemu-system-x86)
	apt_unpack "$HOST_ARCH" "${packages[@]}"
	use_own_libraries "$1" . usr/bin/qemu-system-x86_64
}
