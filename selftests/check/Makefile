# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := verdicts command whole_programs
RUN_ON := native
TIMEOUT := 1800
NEEDS := check

include ../suite.mk
