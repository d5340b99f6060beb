# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What the labs' tests share.

. ../../scripts/lib/common.sh
. ../vm/harness.sh
. format1/answers.sh

# starter LAB [FOLDER]
starter() {
	tutex lab start "$1" "${2:-$1}" >/dev/null
}

# solution LAB [FOLDER]
solution() {
	tutex lab start --solved "$1" "${2:-$1}" >/dev/null
}

# edit FILE SCRIPT: fails if sed changes nothing, as when the real source has moved on.
edit() {
	cp "$1" before
	sed -i "$2" "$1"
	! cmp -s "$1" before || { echo "'$2' matches nothing in $1" && return 1; }
}

# fill FILE FUNCTION BODY: writes a function of a starter.
fill() {
	edit "$1" "s|^.*\"$2() is not written yet\");|$3|"
}

# passes FOLDER [OPTION...]
passes() {
	exits 0 tutex lab grade --format tap "$@" || { cat out && return 1; }
}

# fails FOLDER TEXT [OPTION...]: and TEXT is in the explanation.
fails() {
	if ! exits 1 tutex lab grade --format tap "$1" "${@:3}" || ! expect_in out "$2"; then
		cat out
		return 1
	fi
}

# fails_everything FOLDER TEXT
fails_everything() {
	fails "$@"
	expect 'tests passed' "$(grep -c '^ok' out)" 0
}

# Some containers and distributions forbid user namespaces.
need_isolation() {
	bwrap --unshare-all --ro-bind / / --proc /proc --size 4096 --tmpfs /tmp true ||
		skip 'bubblewrap cannot make a sandbox here'
}

run_all() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	run_tests_at_once "${TESTS_AT_ONCE:-1}" "$scratch"
}
