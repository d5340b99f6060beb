# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# tutex vm finds the scripts, and the module's sources, in ../share/tutex/vm from the command.

VM_KIT := $(OUT)/share/tutex/vm
VM_PARTS := Kbuild common module $(addprefix scripts/,build-module config kernel lib need packages \
	relay vm)

# The folders are among the prerequisites, so that a file that is removed goes from the copy too.
# The "." keeps make from taking the folder module for the target of that name.
$(VM_KIT)/Kbuild: $(shell find $(patsubst module,module/.,$(VM_PARTS)) ! -name '*[ :\#%$$;]*')
	$(call step,CP) rm -rf $(VM_KIT)/* && tar -c --mode=u+w $(VM_PARTS) | \
		tar -x --no-same-owner --touch -C $(VM_KIT) && touch $@

$(OUT)/bin/tutex: | $(VM_KIT)/Kbuild

.PHONY: install-vm
install-tool: install-vm
install-vm: $(VM_KIT)/Kbuild
	$(call install_folder,share/tutex/vm)
