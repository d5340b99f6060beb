# SPDX-License-Identifier: GPL-2.0-only OR MIT

# For preload/backtrace.c.
PRELOAD_LDFLAGS += -static-libgcc
