# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := fuzz
RUN_ON := debug

include ../suite.mk

$(OUTPUT)/fuzz: calls.c chaos.c futex_calls.c kernel.c locks.c long_queues.c ping_pong.c \
	wake_counts.c worker.c
