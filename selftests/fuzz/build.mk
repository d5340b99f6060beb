# SPDX-License-Identifier: GPL-2.0-only OR MIT

SOAK_SECONDS ?= 1200
SOAK_SEED ?= $(shell date +%s)

.PHONY: soak
soak: all test-libraries
	@$(MAKE) -s -C selftests/fuzz 'OUT=$(shell realpath -ms --relative-to=selftests/fuzz $(OUT))' \
		PLACE=debug msg= all
	@scripts/vm --kernel debug --append kmemleak=on --timeout $$(($(SOAK_SECONDS) * 2 + 600)) -- \
		$(OUT)/selftests/fuzz/fuzz --seconds $(SOAK_SECONDS) --seed $(SOAK_SEED) --kmemleak
