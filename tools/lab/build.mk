# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# tutex lab finds the labs, and the sources that they are cut from, in ../share/tutex/course.
# tutex vm uses the scripts and the module there too.

COURSE := $(OUT)/share/tutex/course
COURSE_PARTS := Kbuild common labs module scripts userlib

# The folders are among the prerequisites, so that a file that is removed goes from the copy too.
$(COURSE)/Kbuild: $(LIB_STATIC) $(shell find $(COURSE_PARTS:module=module/.) ! -name '*[ :\#%$$;]*')
	$(call step,CP) rm -rf $(COURSE)/* && cp -R $(COURSE_PARTS) $(LIB_STATIC) $(COURSE) && \
		chmod -R u+w $(COURSE) && touch $@

$(OUT)/bin/tutex: | $(COURSE)/Kbuild

.PHONY: install-course
install-tool: install-course
install-course: $(COURSE)/Kbuild
	$(call install_folder,share/tutex/course)
