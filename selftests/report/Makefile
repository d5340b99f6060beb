# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := command page
RUN_ON := native
NEEDS := viewer browser

include ../suite.mk
