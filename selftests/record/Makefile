# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := events endings
RUN_ON := native
RUN_ON.events := native 6.12

# What the tests record.
ifneq ($(filter $(or $(PLACE),native),$(RUN_ON.events)),)
TEST_GEN_FILES := subject subject-dynamic posix
endif

LDLIBS += -ljansson

include ../suite.mk

$(addprefix $(OUTPUT)/,events endings): recording.c ../tools/shell.c

$(OUTPUT)/subject-dynamic: subject.c $(LOCAL_HDRS)
	$(CC) $(CFLAGS) -D_GNU_SOURCE= -o $@ $< $(OUT)/lib/libsupport.a -L$(OUT)/lib -ltutex \
		'-Wl,-rpath,$$ORIGIN/../../lib'
