# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := examples pages completion troubleshooting tour
RUN_ON := native
RUN_ON.examples := native 6.12
RUN_ON.tour := native 6.12
NEEDS := man manual

include ../suite.mk
