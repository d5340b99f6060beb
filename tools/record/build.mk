# SPDX-License-Identifier: GPL-2.0-only OR MIT

TOOL_LIBS += -ltracefs -ltraceevent

$(OUT)/obj/tools/record/module.o: TUTEX_CFLAGS += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libtracefs))
