# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash disable=SC2034
# Packages of Debian's stable release, which may be later than this machine's. A program of that
# release is unpacked with all of its libraries.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints the address of the Debian archive that this machine uses, if it uses one.
debian_mirror() {
	apt_refresh "$HOST_ARCH"
	# shellcheck disable=SC2016
	private_apt "$HOST_ARCH" apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# use_debian stable|stable-backports: makes the functions of apt.sh use that release instead of
# this machine's.
use_debian() {
	local mirror=${DEBIAN_MIRROR:-$(debian_mirror)}

	[[ -n $mirror ]] || skip "apt has no Debian archive here: name one in DEBIAN_MIRROR"
	"$SCRIPTS/need" debian
	apt_lists=$CACHE/apt/$1
	mkdir -p "$apt_lists"
	printf "deb [signed-by=$DEBIAN_KEYRING] %s %s main\n" "$mirror" stable "$mirror" "$1" |
		uniq >"$apt_lists/sources.list"
	apt_settings="APT::Default-Release \"$1\";
		Dir::Etc::sourcelist \"$apt_lists/sources.list\"; Dir::Etc::sourceparts \"/dev/null\";
		Dir::Etc::preferences \"/dev/null\"; Dir::Etc::preferencesparts \"/dev/null\";"
	apt_refresh "$HOST_ARCH"
}

# use_own_libraries FOLDER TREE PATH...: replaces each program under those paths by a script that
# starts it with the dynamic linker and libraries unpacked in TREE. Unlike a chroot, that needs no
# root. TREE and the paths are in the current folder, which is to become FOLDER.
use_own_libraries() {
	local libraries=$2/usr/lib/$HOSTTYPE-linux-gnu linker programs program

	linker=("$libraries"/ld-linux*)
	mapfile -d '' programs < <(find "${@:3}" -type f -executable ! -name '*.so*' -print0)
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
