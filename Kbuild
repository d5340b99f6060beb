# SPDX-License-Identifier: GPL-2.0-only OR MIT
ccflags-y := -I$(src)/common -I$(src)/module

obj-m := tutex.o
tutex-y := common/treap.o
tutex-y += $(addprefix module/, device.o sema.o sleeper.o table.o wait.o wake.o word.o)
tutex-y += $(addprefix module/ops/, exports.o hints.o ioctl.o quota.o rank.o requeue.o swap.o \
	wait_any.o wake_many.o wake_op.o watch.o)
tutex-y += $(addprefix module/debug/, alias.o inspect.o listing.o snapshot.o trace.o)

GCOV_PROFILE := y

# Not for =m, which distributions set in kernels meant for everyday use.
ifeq ($(CONFIG_KUNIT),y)
tutex-y += module/tests/exports.o
obj-m += tutex_kunit.o
tutex_kunit-y := $(addprefix module/tests/, support.o key_test.o race_test.o table_test.o \
	treap_test.o)
endif

# The takeover is for guests only, so the DKMS package leaves its folder out.
ifneq ($(wildcard $(src)/module/takeover/main.c),)
takeover_series := 6.1 6.12 7.3
takeover_needs := KPROBES DYNAMIC_FTRACE_WITH_ARGS FUTEX_PI
takeover_lacks := $(strip $(foreach option,$(takeover_needs),$(if $(CONFIG_$(option)),,$(option))))

ifeq ($(filter $(VERSION).$(PATCHLEVEL),$(takeover_series)),)
takeover_refusal := it knows the futex code of Linux $(takeover_series) and no other
else ifeq ($(CONFIG_X86_64)$(CONFIG_ARM64),)
takeover_refusal := it knows only x86-64 and arm64
else ifneq ($(takeover_lacks),)
takeover_refusal := this kernel was built without $(takeover_lacks)
endif

obj-m += tutex_takeover.o
tutex_takeover-y := $(addprefix module/takeover/, \
	$(if $(takeover_refusal),refuse.o,divert.o main.o wait.o wake.o))
CFLAGS_module/takeover/refuse.o := -DREASON='"$(takeover_refusal)"'
endif
