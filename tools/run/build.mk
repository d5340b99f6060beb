# SPDX-License-Identifier: GPL-2.0-only OR MIT

TOOL_OBJECTS += $(OUT)/obj/userlib/preload/program.o
