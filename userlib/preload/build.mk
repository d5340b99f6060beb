# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Two libraries interpose on pthread calls. The wrappers in observe/ are a part of the observer
# library. The library for "tutex run --lock=RUNG" is rung/ and all of libtutex. It has libtutex's
# soname, so a program that links libtutex.so loads no second copy.

WRAPPER_SOURCES := userlib/preload/next.c $(wildcard userlib/preload/observe/*.c)
RUNG_SOURCES := userlib/preload/next.c $(wildcard userlib/preload/rung/*.c)
PRELOAD := $(OUT)/lib/tutex/libtutex-preload.so

objects_of = $(patsubst %.c,$(OUT)/obj/%.o,$1)

# glibc declares some pointers non-null, and yet accepts NULL there.
PRELOAD_CFLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-plt \
	-fno-delete-null-pointer-checks
PRELOAD_LDFLAGS := -Wl,-z,now -Wl,-z,defs -Wl,-z,start-stop-visibility=hidden

$(call objects_of,$(sort $(WRAPPER_SOURCES) $(RUNG_SOURCES))): TUTEX_CFLAGS += $(PRELOAD_CFLAGS)

# $(call symbol_versions,COMPILER-FLAGS): a linker script, for the sources among the prerequisites.
symbol_versions = $(call step,GEN) $< "$$($(CC) $1 -print-file-name=libc.so.6)" \
	$(filter %.c,$^) >$@

$(OUT)/obj/rung.ld: userlib/preload/symbol-versions $(RUNG_SOURCES)
	$(call symbol_versions)

$(OUT)/obj/wrappers.ld: userlib/preload/symbol-versions $(WRAPPER_SOURCES)
	$(call symbol_versions)

$(OUT)/obj/wrappers-32.ld: userlib/preload/symbol-versions $(WRAPPER_SOURCES)
	$(call symbol_versions,-m32)

$(OBSERVER).so $(OBSERVER_32): OBSERVER_LDFLAGS += $(PRELOAD_LDFLAGS)
$(OBSERVER).so: $(call objects_of,$(WRAPPER_SOURCES)) $(OUT)/obj/wrappers.ld
$(OBSERVER_32): $(OUT)/obj/wrappers-32.ld
$(OBSERVER_32): private OBSERVER_SOURCES += $(PRELOAD_CFLAGS) $(WRAPPER_SOURCES) \
	$(OUT)/obj/wrappers-32.ld

all: $(PRELOAD)

$(PRELOAD): $(call objects_of,$(RUNG_SOURCES) userlib/observe/channel.c) $(LIB_OBJECTS) \
		$(OUT)/obj/rung.ld $(LIB_MAP)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $(LIB_LDFLAGS) $(PRELOAD_LDFLAGS) -o $@ \
		$(filter %.o %.ld,$^)

# The observer library for 32-bit x86 programs needs gcc's multilib, so "all" omits it.
.PHONY: preload-32 install-preload

ifeq ($(OUT)-$(shell uname -m),$(BUILD)-x86_64)
test-libraries: preload-32
endif

install: install-preload
install-preload: $(PRELOAD)
	install -Dm644 -t '$(DESTDIR)$(PREFIX)/lib/tutex' $(PRELOAD)
