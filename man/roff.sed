# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Corrects what lowdown writes.

# A terminal has no constant-width font. Manuals set code in bold.
s/\\f(C|\(C[RBI]|\[C[RBI]?\])/\\fB/g

# A plain "-" is a hyphen to groff, which cannot be pasted into a shell or searched for.
/^[.']/!s/\\?-/\\-/g
