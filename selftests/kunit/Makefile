# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := run
RUN_ON := debug

include ../suite.mk
