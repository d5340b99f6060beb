# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The manual pages are derived from the command's --help, from docs/ and from the public headers.
# Only "make man" and "make install" need the converters.

MAN := $(OUT)/share/man

.PHONY: man install-man
man: $(MAN)/man1/tutex.1

$(MAN)/man1/tutex.1: $(OUT)/bin/tutex $(wildcard man/* docs/*.md) scripts/vm \
		$(shell find userlib/include -name '*.h')
	$(call step,MAN) man/generate $< $(MAN)

install-man: man
	for section in man1 man3 man4; do \
		install -Dm644 -t '$(DESTDIR)$(PREFIX)/share/man/'$$section \
			$$(find $(MAN)/$$section -type f) || exit; \
	done
	find $(MAN)/man3 -type l -exec cp -Pf -t '$(DESTDIR)$(PREFIX)/share/man/man3' {} +
	install -Dm644 man/completion.bash '$(DESTDIR)$(PREFIX)/share/bash-completion/completions/tutex'

# A cross build has no command to ask.
ifeq ($(CROSS_COMPILE),)
install: install-man
endif
