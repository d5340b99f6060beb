# SPDX-License-Identifier: GPL-2.0-only OR MIT
ccflags-y := -I$(src)/common -I$(src)/module

obj-m := tutex.o
tutex-y := common/treap.o
tutex-y += $(addprefix module/, device.o sema.o sleeper.o table.o wait.o wake.o word.o)
tutex-y += $(addprefix module/ops/, hints.o ioctl.o quota.o requeue.o swap.o wait_any.o \
	wake_many.o wake_op.o watch.o)
tutex-y += $(addprefix module/debug/, alias.o inspect.o listing.o snapshot.o trace.o)

GCOV_PROFILE := y

# Not for =m, which distributions set in kernels meant for everyday use.
ifeq ($(CONFIG_KUNIT),y)
tutex-y += module/tests/exports.o
obj-m += tutex_kunit.o
tutex_kunit-y := $(addprefix module/tests/, support.o key_test.o race_test.o table_test.o \
	treap_test.o)
endif
