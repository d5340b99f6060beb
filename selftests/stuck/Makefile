# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := explains
RUN_ON := native
NEEDS := c++ stuck

ifeq ($(or $(PLACE),native),native)
TEST_GEN_FILES := hangs hangs-static ours bank
endif

vpath %.c programs

include ../suite.mk

$(OUTPUT)/hangs-static: hangs.c
	$(LINK.c) -static -o $@ $<

$(OUTPUT)/bank: programs/bank.cpp
	$(CXX) -O2 -g -pthread -o $@ $<
