# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The observer library: the recorder, the profiler and the lock-order checker. The tools preload
# the shared object. A fully static program links the plain object instead.

OBSERVER := $(OUT)/lib/tutex/libtutex-observe
OBSERVER_SOURCES := $(filter-out $(LIB_SOURCES),$(wildcard userlib/observe/*.c))
OBSERVER_OBJECTS := $(OBSERVER_SOURCES:%.c=$(OUT)/obj/%.o)
OBSERVER_CFLAGS := -fPIC -fvisibility=hidden -ftls-model=initial-exec

# The program's own unwinder takes a pthread mutex once a JIT compiler has registered code with it.
# An observer that was told of that mutex would wait for itself, so it has a private unwinder.
OBSERVER_LDFLAGS := -pthread -shared -static-libgcc -Wl,-z,now -Wl,-z,defs

all: $(OBSERVER).so $(OBSERVER).o

$(OBSERVER_OBJECTS): TUTEX_CFLAGS += $(OBSERVER_CFLAGS)

$(OBSERVER).so: $(OBSERVER_OBJECTS)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $(OBSERVER_LDFLAGS) -o $@ $^

$(OBSERVER).o: $(OBSERVER_OBJECTS)
	$(call step,LD) $(CC) $(CFLAGS) -r -nostdlib -o $@ $^

# For 32-bit x86 programs. The tools then preload from platform/$PLATFORM, and the dynamic linker
# of each process replaces that word with one of these four names.
OBSERVER_PLATFORMS := $(OUT)/lib/tutex/platform
OBSERVER_32 := $(OBSERVER_PLATFORMS)/i686/libtutex-observe.so

preload-32: $(OBSERVER_32)

$(OBSERVER_32): $(OBSERVER).so
	@for name in x86_64 haswell xeon_phi; do mkdir -p $(OBSERVER_PLATFORMS)/$$name && \
		ln -sf ../../$(<F) $(OBSERVER_PLATFORMS)/$$name || exit; done
	$(call step,CC) $(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu $(TUTEX_CFLAGS) \
		$(CFLAGS) $(OBSERVER_CFLAGS) $(OBSERVER_LDFLAGS) -o $@ $(OBSERVER_SOURCES)

.PHONY: install-observer
install: install-observer
install-observer: $(OBSERVER).so $(OBSERVER).o $(wildcard $(OBSERVER_32))
	install -Dm644 -t '$(DESTDIR)$(PREFIX)/lib/tutex' $(OBSERVER).so $(OBSERVER).o
	$(if $(wildcard $(OBSERVER_32)),$(call install_folder,lib/tutex/platform))
