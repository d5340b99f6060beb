# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Each build.mk adds its own files to "install". This is what they share, and "uninstall".

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

ifneq ($(filter install% uninstall,$(MAKECMDGOALS)),)
ifneq ($(filter-out /%,$(firstword $(PREFIX)) $(firstword $(LIBDIR))),)
$(error PREFIX and LIBDIR must be full paths, not '$(PREFIX)' and '$(LIBDIR)')
endif
ifneq ($(findstring ',$(DESTDIR)$(PREFIX)$(LIBDIR)),)
$(error DESTDIR, PREFIX and LIBDIR cannot contain an apostrophe)
endif
endif

# $(call install_folder,PATH) makes PREFIX/PATH a copy of OUT/PATH that everyone can read.
define install_folder
rm -rf '$(DESTDIR)$(PREFIX)/$(1)'
install -d '$(DESTDIR)$(PREFIX)/$(dir $(1))'
cp -R $(OUT)/$(1) '$(DESTDIR)$(PREFIX)/$(1)'
chmod -R u+w,go-w,a+rX '$(DESTDIR)$(PREFIX)/$(1)'
endef

# The dynamic linker finds a library in /usr/local/lib, for one, only through its cache.
update_linker_cache = PATH="$$PATH:/usr/sbin:/sbin"; [ -n '$(DESTDIR)' ] || [ ! -w /etc ] || \
	! ldconfig -NXv 2>/dev/null | cut -d: -f1 | grep -qxF "$$(realpath -m '$(LIBDIR)')" || ldconfig

.PHONY: install uninstall

# Whatever "sudo make install" had to build goes to the build folder's owner.
install:
	@[ -O $(OUT) ] || chown -R --from=0 --reference=$(OUT) $(OUT)
	@$(update_linker_cache)
	@[ -n '$(DESTDIR)' ] || scripts/need viewer || echo 'Only "tutex report" needs that.' >&2

# It installs into an empty folder to learn the files' names.
uninstall:
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	$(MAKE) -s install "DESTDIR=$$stage" && \
	scripts/uninstall "$$stage" '$(DESTDIR)' '$(PREFIX)'
	@$(update_linker_cache)
