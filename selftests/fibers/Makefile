# SPDX-License-Identifier: GPL-2.0-only OR MIT

# Programs of the lock suite, built again so that their threads are fibers.
LOCK_TESTS := $(addprefix locks_,exclusion sleeping sema mutex mutex_races rwlock cond)

TEST_GEN_PROGS := lifetime scheduling mixing limits reports descriptors $(LOCK_TESTS)
TEST_PROGS := tools.sh
NEEDS := fibers

# The locks differ by backend. The runtime under them differs only by architecture.
RUN_ON := native 6.12 arm64
RUN_ON.lifetime := native tsan arm64
RUN_ON.scheduling := native tsan arm64
RUN_ON.mixing := native tsan 6.12 arm64
RUN_ON.descriptors := native tsan arm64
RUN_ON.reports := native arm64
RUN_ON.limits := native
RUN_ON.tools.sh := native

LOCAL_HDRS := $(wildcard ../locks/*.h)

include ../suite.mk

WRAPPED := call_start call_finish nap is_asleep pthread_kill tutex_waiters tutex_semrelease \
	tutex_fiber_park tutex_fiber_poll

$(OUTPUT)/locks_%: ../locks/%.c as_fibers.c $(LOCAL_HDRS)
	$(LINK.c) -DON_FIBERS $(filter %.c,$^) $(WRAPPED:%=-Wl,--wrap=%) $(LDLIBS) -o $@

$(OUTPUT)/locks_mutex_races: WRAPPED += tutex_task_acquire
$(OUTPUT)/scheduling: LDLIBS += -lm
$(addprefix $(OUTPUT)/,lifetime scheduling mixing descriptors): tsan_options.c
