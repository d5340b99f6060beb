# SPDX-License-Identifier: GPL-2.0-only OR MIT

EXAMPLES := $(patsubst %.c,$(OUT)/%,$(wildcard examples/*.c))

all: $(EXAMPLES)

$(EXAMPLES): $(OUT)/%: $(OUT)/obj/%.o $(LIB_STATIC)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^
