# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The preload library holds all of libtutex, with its own syscall.c. It also has libtutex's
# soname, so a program that links libtutex.so gets this one copy of the library's state.

PRELOAD := $(OUT)/lib/tutex/libtutex-preload.so
PRELOAD_SOURCES := $(wildcard userlib/preload/*.c userlib/preload/posix/*.c) userlib/observe/channel.c
PRELOAD_OBJECTS := $(PRELOAD_SOURCES:%.c=$(OUT)/obj/%.o)

# glibc declares some pointers non-null, and yet accepts NULL there.
PRELOAD_CFLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition \
	-fno-delete-null-pointer-checks
PRELOAD_LDFLAGS := $(LIB_LDFLAGS) -Wl,-z,now -Wl,-z,defs -Wl,-z,start-stop-visibility=hidden

all: $(PRELOAD)

$(PRELOAD_OBJECTS): TUTEX_CFLAGS += $(PRELOAD_CFLAGS)

$(PRELOAD): $(PRELOAD_OBJECTS) $(filter-out %/backend/syscall.o,$(LIB_OBJECTS)) $(LIB_MAP)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $(PRELOAD_LDFLAGS) -o $@ $(filter %.o,$^)

# For 32-bit x86 programs: their futex calls only. It needs gcc's multilib, so "all" omits it.
PRELOAD_32 := $(OUT)/lib/tutex/32/libtutex-preload.so
PRELOAD_32_SOURCES := $(filter-out userlib/backend/syscall.c,$(LIB_SOURCES)) \
	$(filter-out userlib/preload/posix/%,$(PRELOAD_SOURCES))

.PHONY: preload-32 install-preload
preload-32: $(PRELOAD_32)

# The 64-bit library stands for the headers that both depend on.
$(PRELOAD_32): $(PRELOAD)
	$(call step,CC) $(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu $(TUTEX_CFLAGS) \
		$(CFLAGS) $(PRELOAD_CFLAGS) $(PRELOAD_LDFLAGS) -o $@ $(PRELOAD_32_SOURCES)

ifeq ($(OUT)-$(shell uname -m),$(BUILD)-x86_64)
test-libraries: preload-32
endif

install: install-preload
install-preload: $(PRELOAD) $(wildcard $(PRELOAD_32))
	install -Dm644 -t '$(DESTDIR)$(PREFIX)/lib/tutex' $(PRELOAD)
	$(if $(wildcard $(PRELOAD_32)),install -Dm644 -t '$(DESTDIR)$(PREFIX)/lib/tutex/32' $(PRELOAD_32))
