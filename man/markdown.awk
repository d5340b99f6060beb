# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Rewrites a page of docs/ into the Markdown that makes a good manual page, 80 columns wide.

# A link becomes its text, and names the manual page that its target turns into.
function unlink(line,    before, link, part, page) {
	while (match(line, /\[[^][]+\]\([^)]+\)/)) {
		link = substr(line, RSTART + 1, RLENGTH - 2)
		before = substr(line, 1, RSTART - 1)
		line = substr(line, RSTART + RLENGTH)
		split(link, part, /\]\(|#/)
		page = part[2] in pages ? ", " pages[part[2]] "," : ""
		if (line ~ /^[.,;:)]/)
			sub(/,$/, "", page)
		line = before part[1] page line
	}
	return line
}

# Prose does not fit in narrow columns, so a table's row becomes an entry of a definition list.
function print_row(    cell, cells, i) {
	cells = split($0, cell, / *\| */) - 1
	print cell[2]
	for (i = 3; i <= cells; i++)
		if (cell[i] != "")
			print (i == 3 ? ": " : "    ") label(i, cells) cell[i] (i < cells ? "  " : "")
	print ""
}

function label(column, cells) {
	if (cells == 3)
		return ""
	return "*" heading[column] "*" (heading[column] ~ /\?$/ ? " " : ": ")
}

BEGIN {
	pages["ioctl.md"] = "**tutex**(4)"
	pages["library.md"] = "**libtutex**(3)"
	pages["profiling.md"] = "**tutex_order**(3)"
	pages["fibers.md"] = "**tutex_fiber**(3)"
}

NR == 1 { next }
/^```/ { in_code = !in_code }
in_code { print; next }
{ $0 = unlink($0) }

/^\|/ {
	if (++row == 1) {
		# A heading such as `tutex_sema_` is a prefix that the rows leave out.
		if (split($0, heading, / *\| */) && heading[2] ~ /_`$/)
			print "Each name starts with " heading[2] ".\n"
	} else if (row > 2) {
		print_row()
	}
	next
}

{ row = 0 }
/^## / { $0 = toupper(substr($0, 2)) }
/^### / { $0 = substr($0, 2) }
{ print }
