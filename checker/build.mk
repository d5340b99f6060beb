# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# tutex check links the file that it is given with a kit, which it finds in ../lib/tutex/check
# from the command: the explorer, a libtutex whose locks the explorer can see into, and headers.

CHECK_KIT := $(OUT)/lib/tutex/check
check_objects = $(patsubst %,$(OUT)/obj/check/%.o,$(basename $(1)))

# The plumbing only carries a call to the kernel. It has no line numbers, so stories name its caller.
CHECK_PLUMBING := backend calls device die displaced hints linux process sleep sleep_unit syscall tracepoint
CHECK_SEEN := $(filter-out $(addprefix %/,$(CHECK_PLUMBING:=.c)) userlib/observe/%,$(LIB_SOURCES))
CHECK_UNSEEN := $(filter-out $(CHECK_SEEN),$(LIB_SOURCES) $(FIBER_SOURCES))
CHECK_PTHREAD := checker/runtime/pthread.c
CHECK_RUNTIME := $(filter-out $(CHECK_PTHREAD),$(wildcard checker/runtime/*.c))
CHECK_HEADERS := $(patsubst userlib/%,$(CHECK_KIT)/%,$(wildcard userlib/include/*.h \
	userlib/include/*/*.h)) $(CHECK_KIT)/prelude.h $(CHECK_KIT)/subject.h

# A pause would only slow the search. Older compilers warn that ThreadSanitizer ignores fences.
CHECK_SANITIZE := -fsanitize=thread -DTUTEX_INSTRUMENTED '-D__builtin_ia32_pause()=(void)0' -w

$(call check_objects,$(CHECK_UNSEEN)): CHECK_CFLAGS := -O2
$(call check_objects,$(CHECK_SEEN)): CHECK_CFLAGS := -O1 -gdwarf-4 $(CHECK_SANITIZE)
$(call check_objects,$(CHECK_PTHREAD)): CHECK_CFLAGS := -O1 $(CHECK_SANITIZE)
$(call check_objects,$(CHECK_RUNTIME)): CHECK_CFLAGS := -O2 -fvisibility=hidden -Wno-missing-prototypes

$(OUT)/obj/check/%.o: %.c Makefile checker/build.mk
	$(call step,CC) $(CC) $(TUTEX_CFLAGS) $(CHECK_CFLAGS) -MMD -MP -c -o $@ $<

$(OUT)/obj/check/%.o: %.S Makefile
	$(call step,AS) $(CC) -c -o $@ $<

$(CHECK_KIT)/explorer.o: $(call check_objects,$(CHECK_RUNTIME))
	$(call step,LD) $(CC) -r -nostdlib -o $@ $^ && objcopy --localize-hidden $@

$(CHECK_KIT)/libtutex.a: $(call check_objects,$(CHECK_SEEN) $(CHECK_UNSEEN) $(CHECK_PTHREAD))
	$(call step,AR) rm -f $@ && $(AR) rcs $@ $^

$(CHECK_KIT)/include/%.h: userlib/include/%.h
	@install -Dm644 $< $@

$(CHECK_KIT)/%.h: checker/%.h
	@install -Dm644 $< $@

$(OUT)/bin/tutex: | $(CHECK_KIT)/explorer.o $(CHECK_KIT)/libtutex.a $(CHECK_HEADERS)

.PHONY: install-check
install-tool: install-check
install-check: $(OUT)/bin/tutex
	$(call install_folder,lib/tutex/check)
