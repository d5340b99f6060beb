# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := profile.sh order.sh linking.sh guest.sh
RUN_ON := native
RUN_ON.guest.sh := 6.12
NEEDS := c++

ifneq ($(filter $(or $(PLACE),native),native 6.12),)
TEST_GEN_FILES := waits waits-posix orders orders-posix
endif
ifeq ($(or $(PLACE),native),native)
TEST_GEN_FILES += orders-shared orders-static allocator allocator-posix accounts
TEST_GEN_FILES += orders-no-pie orders-asan orders-unobserved two_copies plugin.so
endif

vpath %.c programs
LOCAL_HDRS += $(wildcard programs/*.h)

include ../suite.mk

# Otherwise functions would be merged, or missing from the stack.
CFLAGS += -fno-optimize-sibling-calls -fno-ipa-icf

$(OUTPUT)/%-posix: %.c $(LOCAL_HDRS)
	$(LINK.c) -DPOSIX -o $@ $< $(OUT)/lib/libsupport.a

$(OUTPUT)/%-shared: %.c $(LOCAL_HDRS)
	$(LINK.c) -o $@ $< $(OUT)/lib/libsupport.a -L$(OUT)/lib -ltutex '-Wl,-rpath,$$ORIGIN/../../lib'

$(OUTPUT)/%-static: %.c $(LOCAL_HDRS) $(OUT)/lib/tutex/libtutex-observe.o
	$(LINK.c) -static -o $@ $< $(OUT)/lib/tutex/libtutex-observe.o $(LDLIBS)

FLAGS.no-pie := -fno-pie -no-pie
FLAGS.asan := -fsanitize=address
FLAGS.unobserved := -static

$(addprefix $(OUTPUT)/orders-,no-pie asan unobserved): $(OUTPUT)/orders-%: orders.c $(LOCAL_HDRS)
	$(LINK.c) $(FLAGS.$*) -o $@ $< $(LDLIBS)

$(OUTPUT)/plugin.so: two_copies.c $(LOCAL_HDRS)
	$(LINK.c) -DPLUGIN -fPIC -shared -Wl,--exclude-libs,ALL -o $@ $< $(OUT)/lib/libtutex.a

$(OUTPUT)/accounts: programs/accounts.cpp
	$(CXX) -O2 -g -pthread -o $@ $<
