# SPDX-License-Identifier: GPL-2.0-only OR MIT

VIEWER := $(OUT)/obj/tools/report/viewer.html

$(VIEWER): tools/report/bundle $(wildcard tools/report/page/*)
	$(call step,HTML) tools/report/bundle >$@

$(OUT)/obj/tools/report/page.o: $(VIEWER)
$(OUT)/obj/tools/report/page.o: TUTEX_CFLAGS += -Wa,-I$(dir $(VIEWER))

.PHONY: starvation
starvation:
	@scripts/need viewer
	@scripts/vm --timeout 120 --output '$(OUT)/starvation' -- tutex record \
		-o '$(OUT)/starvation/recording.json' -- '$(OUT)/examples/greedy' hybrid mutex
	@'$(TOOL)' report '$(OUT)/starvation/recording.json' -o '$(OUT)/starvation/page.html'
	@echo 'Open $(OUT)/starvation/page.html in a browser.'
