# SPDX-License-Identifier: GPL-2.0-only OR MIT

VIEWER := $(OUT)/obj/tools/report/viewer.html

$(VIEWER): tools/report/bundle $(wildcard tools/report/page/*)
	$(call step,HTML) tools/report/bundle >$@

$(OUT)/obj/tools/report/page.o: $(VIEWER)
$(OUT)/obj/tools/report/page.o: TUTEX_CFLAGS += -Wa,-I$(dir $(VIEWER))
