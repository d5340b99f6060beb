# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Turns the kernel-doc comments of one header into the Markdown of the manual page named "page".
# The kernel's own converter is not used, since installing would then need the kernel's source.

# Outside `code`, escapes Markdown's special characters, and marks up @argument and function().
function markup(text,    part, parts, i) {
	parts = split(text, part, "`")
	text = ""
	for (i = 1; i <= parts; i += 2) {
		gsub(/[][\\*_<~#]/, "\\\\&", part[i])
		gsub(/@[a-z0-9\\_]+/, "*&*", part[i])
		gsub(/\*@/, "*", part[i])
		gsub(/[a-z0-9\\_]+\([0-9]?\)/, "**&**", part[i])
		text = text part[i] (i < parts ? "`" part[i + 1] "`" : "")
	}
	return text
}

# Reads the declaration that follows a comment, and folds it to fit the page.
function read_prototype(    line, text, part, parts, i) {
	while (text !~ /[;{]/ && (getline line) > 0)
		text = text " " line
	gsub(/[ \t]+/, " ", text)
	gsub(/^ (TUTEX_API|static inline) | ?(__attribute__|[;{]).*/, "", text)
	parts = split(text, part, ", ")
	text = part[1]
	for (i = 2; i <= parts; i++) {
		match(text part[i], /[^\n]*$/)
		text = text (RLENGTH < 68 ? ", " : ",\n        ") part[i]
	}
	return text ";\n"
}

/^\/\*\*$/ { in_comment = 1; kind = ""; arguments = is_literal = 0; next }
!in_comment { next }

/\*\/$/ {
	in_comment = 0
	if (kind == "function")
		synopsis = synopsis read_prototype()
	next
}

{ sub(/^ \* ?/, "") }

# The first line tells what the comment describes. Those of types are left out.
!kind {
	kind = sub(/^DOC: /, "") ? "overview" : sub(/\(\) - /, " ") ? "function" : "type"
	if (kind == "overview" && !title) {
		title = $0
		next
	} else if (kind == "function") {
		names = names ", " $1
		body[kind] = body[kind] "\n## " markup($1) "\n\n"
		$0 = toupper(substr($2, 1, 1)) substr($0, length($1) + 3) "."
	}
	body[kind] = body[kind] markup($0) "\n"
	next
}

# A paragraph that starts indented is a diagram or code, and is kept as it is.
after_blank { is_literal = /^[ \t]/ }
{ after_blank = !NF }
is_literal { body[kind] = body[kind] "    " $0 "\n"; next }

# The arguments become a list, and "Return:" starts a paragraph.
{
	sub(/^[ \t]+/, "")
	sub(/::$/, ":")
	$0 = markup($0)
	if (/^\*[a-z0-9\\_]+\*: /)
		$0 = (arguments++ ? "" : "\n") "- " $0
	sub(/^(Return|Context):/, "\n**&**")
	body[kind] = body[kind] $0 "\n"
}

END {
	if (names) {
		print "# NAME\n\n" markup(page names " - " title) "\n"
		print "# SYNOPSIS\n\n```\n#include <tutex.h>\n\n" synopsis "```\n"
		print "# DESCRIPTION\n\n" body["overview"] "\n# FUNCTIONS\n" body["function"]
	}
}
