# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := layers
RUN_ON := native
NEEDS := layers

include ../suite.mk
