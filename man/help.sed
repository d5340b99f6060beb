# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Corrects what help2man makes of a command's help. The whole page is read as one line.

# The page is called tutex-NAME, but the command is still "tutex NAME".
s/\n\.B tutex-[a-z]+\n/\n.B tutex\n/g

# A help text has no sections: the options follow the description, and the notes follow them.
s/\n(\.IP\n[^\n]+:\n)?\.TP\n(\\fB)?\\-/\n.SH OPTIONS&/
s/\nPrint program version\n(\.PP\n|(\.SS))/\nPrint program version\n.SH NOTES\n\2/

# The heading of a group of options.
s/\n\.IP\n([^\n]+):\n\.TP/\n.SS "\1"\n.TP/g
