# SPDX-License-Identifier: GPL-2.0-only OR MIT

BENCH_OBJECTS := $(patsubst %.c,$(OUT)/obj/%.o,$(wildcard bench/locks/*.c tools/measure/*.c))

.PHONY: bench bench-programs

# PARTS names some of the comparisons: see bench/run --help.
bench:
	@bench/run $(PARTS)

bench-programs: $(OUT)/bench/calls $(OUT)/bench/locks

$(OUT)/bench/calls: $(OUT)/obj/bench/calls.o $(LIB_STATIC)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(OUT)/bench/locks: $(BENCH_OBJECTS) $(LIB_STATIC)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -lnsync
