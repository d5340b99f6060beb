# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_GEN_PROGS := fuzz
RUN_ON := debug

include ../suite.mk

$(OUTPUT)/fuzz: calls.c chaos.c crowd.c kernel.c ledger.c locks.c relay.c worker.c
