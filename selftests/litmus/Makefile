# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := compare
RUN_ON := native
TIMEOUT := 1800
NEEDS := litmus

include ../suite.mk
