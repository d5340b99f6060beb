// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Two shared objects, each with a hidden copy of libtutex, use the same semaphore. */
#include <dlfcn.h>

#include "../support/support.h"
#include "kselftest_harness.h"
#include "programs/plugin.h"

static tutex_sema_t sema;

static const struct plugin *load(const char *file, void **handle)
{
	*handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
	must(*handle);
	return dlsym(*handle, "plugin");
}

static void start_acquiring(struct call *call, const struct plugin *plugin)
{
	call_start(call, plugin->acquire, &sema);
	must(eventually(tutex_peek(&sema.half.waiters) && is_asleep(tutex_peek(&call->tid))));
}

static bool wakes(const struct plugin *waker, struct call *call)
{
	return !waker->release(&sema) && eventually(call_returned(call)) && !call_finish(call);
}

static bool wake_each_other(const struct plugin *first, const struct plugin *second)
{
	struct call call;

	start_acquiring(&call, first);
	if (!wakes(second, &call))
		return false;
	start_acquiring(&call, second);
	return wakes(first, &call);
}

TEST(a_copy_wakes_a_thread_that_slept_before_it_was_loaded)
{
	void *handle;
	const struct plugin *first = load("$ORIGIN/plugin-1.so", &handle), *second;
	struct call call;

	start_acquiring(&call, first);
	second = load("$ORIGIN/plugin-2.so", &handle);
	ASSERT_TRUE(wakes(second, &call));
	EXPECT_TRUE(wake_each_other(first, second));
}

TEST(either_copy_or_both_may_have_fibers)
{
	void *handle;
	const struct plugin *first = load("$ORIGIN/plugin-1.so", &handle);
	const struct plugin *second = load("$ORIGIN/plugin-2.so", &handle);

	ASSERT_EQ(0, second->acquire_in_fiber(&sema));
	ASSERT_TRUE(wake_each_other(first, second));
	ASSERT_EQ(0, first->acquire_in_fiber(&sema));
	ASSERT_EQ(0, second->acquire_in_fiber(&sema));
	EXPECT_TRUE(wake_each_other(first, second));
}

TEST(closing_the_first_copy_leaves_the_second_working)
{
	void *first, *handle;
	const struct plugin *second;

	load("$ORIGIN/plugin-1.so", &first);
	second = load("$ORIGIN/plugin-2.so", &handle);
	ASSERT_EQ(0, dlclose(first));
	EXPECT_TRUE(wake_each_other(second, second));
}

TEST(a_single_copy_can_be_unloaded)
{
	void *handle;

	load("$ORIGIN/plugin-1.so", &handle);
	ASSERT_EQ(0, dlclose(handle));
	EXPECT_EQ(NULL, dlopen("$ORIGIN/plugin-1.so", RTLD_NOW | RTLD_NOLOAD));
}

TEST_HARNESS_MAIN
