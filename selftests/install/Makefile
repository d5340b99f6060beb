# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := installing building
RUN_ON := native
NEEDS := vm viewer clang

include ../suite.mk
