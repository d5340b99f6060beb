# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The command is linked from the C files in tools/ and its folders, and from those right in checker/.
# A folder that needs more has a build.mk, which may add to TOOL_LIBS and TOOL_OBJECTS, and name
# in TOOL_EXCLUDE the sources that are not part of the command.

TOOL := $(OUT)/bin/tutex
TOOL_LIBS := -ljansson -ldw -lelf -liberty
TOOL_EXCLUDE :=
TOOL_OBJECTS = $(patsubst %.c,$(OUT)/obj/%.o, \
	$(filter-out $(TOOL_EXCLUDE),$(wildcard tools/*.c tools/*/*.c tools/lib/*/*.c checker/*.c)))

include $(sort $(wildcard tools/*/build.mk))

$(OUT)/obj/tools/main.o: TUTEX_CFLAGS += -DTUTEX_VERSION='"$(VERSION)"'

$(TOOL): $(TOOL_OBJECTS) $(LIB_STATIC)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $(TOOL_OBJECTS) $(LIB_STATIC) \
		$(TOOL_LIBS)

.PHONY: install-tool
install-tool: $(TOOL)
	install -Dm755 -t '$(DESTDIR)$(PREFIX)/bin' $(TOOL)

# A cross compiler comes without the libraries that the command links.
ifeq ($(CROSS_COMPILE),)
all: $(TOOL)
install: install-tool
endif
