// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One thread waits for a mutex until the other sees it asleep, or has seen it spin for a while. */
#include "../common.h"

static long lock(void *mutex)
{
	return pthread_mutex_lock(mutex);
}

static bool has_spun(const struct call *call)
{
	clockid_t clock;

	return !pthread_getcpuclockid(call->thread, &clock) && now_on(clock) > 200 * MILLISECOND;
}

int main(void)
{
	pthread_mutex_t *mutex = &(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	struct call call;

	pthread_mutex_lock(mutex);
	call_start(&call, lock, mutex);
	must(eventually(is_asleep(call.tid) || has_spun(&call)));
	puts(is_asleep(call.tid) ? "slept" : "spun");
	pthread_mutex_unlock(mutex);
	return call_finish(&call);
}
