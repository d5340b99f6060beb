# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Prints the prototypes of the functions in public headers, folded to fit a manual page.

function print_folded(prototype,    parameter, count, line, i) {
	count = split(prototype, parameter, /, /)
	line = parameter[1]
	for (i = 2; i <= count; i++) {
		if (length(line ", " parameter[i]) < 70) {
			line = line ", " parameter[i]
		} else {
			print line ","
			line = "        " parameter[i]
		}
	}
	print line ";"
}

FNR == 1 { print "" }

sub(/^(TUTEX_API|static inline) /, "") {
	while ($0 !~ /\);?$/ && (getline rest) > 0)
		$0 = $0 " " rest
	gsub(/[ \t]+/, " ")
	sub(/;$/, "")
	# These are there only for the inline paths to call.
	if ($0 !~ /_(slow|needs_wake|admits_[a-z]+|order_rank)\(/)
		print_folded($0)
}
