# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Takes from a kernel what QEMU boots: its image, and the drivers that reach the host.

DRIVERS=(virtio_pci virtio_console 9pnet_virtio 9p overlay)

# boot_files KDIR: prints a folder that holds "image" and "drivers".
boot_files() {
	local kdir=$1 release image dir

	release=$(kernel_release "$kdir")
	# A kernel's own build folder, or headers in /usr/src below the root that it was put in.
	for image in "$kdir"/arch/{x86/boot/bzImage,arm64/boot/Image} \
		{"${kdir%/usr/src/*}",}/{boot/vmlinuz-"$release",{,usr/}lib/modules/"$release"/vmlinuz} ''; do
		[[ ! -r $image ]] || break
	done
	[[ -n $image ]] || die "found no kernel image for $kdir"

	dir=$CACHE/boot/$release-$(stat -c '%n %y' "$image" | cat - "${BASH_SOURCE[0]}" | digest)
	cached "$dir" prepare_boot "$kdir" "$image" "$release"
	echo "$dir"
}

prepare_boot() {
	local kdir=$1 image=$2 release=$3 modules name
	local -A seen=()

	cp "$image" image
	# The PVH entry point runs instrumented code before KASAN is ready for it.
	if kernel_has "$kdir" PVH && ! kernel_has "$kdir" KASAN; then
		uncompress_image image
	fi

	for modules in {"${kdir%/usr/src/*}"{,/usr},}/lib/modules/"$release"/kernel "$kdir"; do
		[[ ! -d $modules ]] || break
	done
	[[ $image != "$kdir"/* ]] || modules=$kdir
	mkdir drivers
	for name in "${DRIVERS[@]}"; do
		add_driver "$name"
	done
}

# magic FILE: prints its first two bytes, in hexadecimal.
magic() {
	od -An -N2 -tx1 "$1" | tr -d ' '
}

# decompress FILE: prints it, uncompressed if it is in a format that kernels commonly use.
decompress() {
	case $(magic "$1") in
	1f8b) gzip -dc "$1" ;;
	fd37) xz -dc "$1" ;;
	28b5) zstd -dcq "$1" ;;
	*) cat "$1" ;;
	esac
}

# QEMU can enter an x86 kernel's ELF image directly, which saves emulating its decompression.
# The fields of the bzImage's header are in Documentation/arch/x86/boot.rst.
uncompress_image() {
	local sectors offset length

	sectors=$(od -An -j$((0x1f1)) -N1 -tu1 "$1")
	read -r offset length < <(od -An -j$((0x248)) -N8 -tu4 "$1")
	dd if="$1" of=payload bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count="$length"
	# Every format but gzip has the size appended.
	[[ $(magic payload) == 1f8b ]] || truncate -s -4 payload
	decompress payload >vmlinux
	[[ $(magic vmlinux) != 7f45 ]] || mv vmlinux "$1"
	rm -f payload vmlinux
}

# add_driver NAME: puts the module in drivers/, numbered after those that it depends on.
# One that has no file is taken to be built in.
add_driver() {
	local name=${1//-/_} file dependency loaded

	[[ -z ${seen[$name]-} ]] || return 0
	seen[$name]=1
	file=$(find "$modules" -regextype egrep -regex ".*/${name//_/[-_]}\.ko(\.(gz|xz|zst))?" \
		-print -quit)
	[[ -n $file ]] || return 0
	decompress "$file" >"$name.ko"
	for dependency in $(PATH=$PATH:/usr/sbin:/sbin modinfo -F depends "./$name.ko" | tr , ' '); do
		add_driver "$dependency"
	done
	# Checking a module's signature and type information would take much of the boot.
	loaded=(drivers/*)
	"$(cross_prefix "$(kernel_arch "$kdir")")objcopy" --strip-debug --remove-section=.BTF \
		"$name.ko" "drivers/$((10 + ${#loaded[@]}))-$name.ko"
	rm "$name.ko"
}
