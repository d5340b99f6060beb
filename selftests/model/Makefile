# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := explore
RUN_ON := native
TIMEOUT := 1800

include ../suite.mk
