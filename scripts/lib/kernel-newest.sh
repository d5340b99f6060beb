# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2034
# Debian's newest kernel: the one in the backports of its stable release.
#
# That release may be later than this machine's, and a module must be built with its kernel's
# compiler. So the compiler is unpacked too, with the libraries that it and Kbuild's helpers need.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# newest_kernel ARCH: prints its build folder.
newest_kernel() {
	local link=$CACHE/kernels/$1-newest release

	[[ $1 == "$HOST_ARCH" ]] || skip "the newest kernel is only for this machine's architecture"
	if [[ ! -d $link ]]; then
		kbuild_path "$link"
		use_backports
		release=$(find_release "$1" '*')
		[[ -n $release ]] || die "found no kernel in Debian's backports"
		cached "$link-$release" fetch_with_compiler "$release" "$link-$release"
		ln -sfn "$1-newest-$release" "$link"
	fi
	realpath "$link/build"
}

# Prints the address of the Debian archive that this machine uses, if it uses one.
debian_mirror() {
	apt_refresh "$HOST_ARCH"
	# shellcheck disable=SC2016
	private_apt "$HOST_ARCH" apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Turns the functions of apt.sh from this machine's release to Debian's stable and its backports.
use_backports() {
	local mirror=${DEBIAN_MIRROR:-$(debian_mirror)}

	[[ -n $mirror ]] || skip "apt has no Debian archive here: name one in DEBIAN_MIRROR"
	"$SCRIPTS/need" newest
	apt_lists=$CACHE/apt/backports
	mkdir -p "$apt_lists"
	printf "deb [signed-by=$DEBIAN_KEYRING] %s %s main\n" \
		"$mirror" stable "$mirror" stable-backports >"$apt_lists/sources.list"
	apt_settings="APT::Default-Release \"stable-backports\";
		Dir::Etc::sourcelist \"$apt_lists/sources.list\"; Dir::Etc::sourceparts \"/dev/null\";
		Dir::Etc::preferences \"/dev/null\"; Dir::Etc::preferencesparts \"/dev/null\";"
	apt_refresh "$HOST_ARCH"
}

# fetch_with_compiler RELEASE FOLDER: fills this folder, which is to become FOLDER.
fetch_with_compiler() {
	local tools packages

	fetch_kernel "$HOST_ARCH" "$1"
	mapfile -t tools < <(apt_depends "$HOST_ARCH" "linux-headers-$1" '^(gcc|linux-kbuild)-')
	mapfile -t packages < <(apt_closure "$HOST_ARCH" "${tools[@]}" | grep -v ^linux-)
	mkdir compiler
	(cd compiler && apt_unpack "$HOST_ARCH" "${packages[@]}")
	use_own_libraries "$2" compiler/usr/{bin,libexec} usr/lib/linux-kbuild-*
	# scripts/build-module looks here first.
	ln -s "$2/compiler/usr/bin" build/compiler
}

# use_own_libraries FOLDER PATH...: replaces each program under those paths by a script that
# starts it with the unpacked dynamic linker and libraries. Unlike a chroot, that needs no root.
use_own_libraries() {
	local libraries=compiler/usr/lib/$HOSTTYPE-linux-gnu linker programs program

	linker=("$libraries"/ld-linux*)
	mapfile -d '' programs < <(find "${@:2}" -type f -executable ! -name '*.so*' -print0)
	for program in "${programs[@]}"; do
		cmp -sn4 "$program" "${linker[0]}" || continue
		mv "$program" "$program.elf"
		cat >"$program" <<-END
			#!/bin/sh
			exec '$1/${linker[0]}' --library-path '$1/$libraries' --argv0 "\$0" \\
				'$1/$program.elf' "\$@"
		END
		chmod +x "$program"
	done
}
