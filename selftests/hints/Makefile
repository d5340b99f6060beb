# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := hints
RUN_ON := 6.12 6.1 debug arm64

include ../suite.mk
