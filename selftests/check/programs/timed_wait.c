// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A wait with a deadline, in C11's threads.
 * Verdict: bounded
 * -DTRUSTS_RETURN: crash
 * -DWAITS_UNLOCKED: misuse
 */
#include <assert.h>
#include <threads.h>

static mtx_t mutex;
static cnd_t answered;
static int answer;

static int server(void *arg)
{
	mtx_lock(&mutex);
	answer = 42;
	cnd_signal(&answered);
	mtx_unlock(&mutex);
	return 7;
}

int main(void)
{
	int status = thrd_success, result;
	struct timespec deadline;
	thrd_t thread;

	mtx_init(&mutex, mtx_plain);
	cnd_init(&answered);
	thrd_create(&thread, server, NULL);
	timespec_get(&deadline, TIME_UTC);
	deadline.tv_sec++;

	mtx_lock(&mutex);
	while (!answer && status == thrd_success) {
#ifdef WAITS_UNLOCKED
		mtx_unlock(&mutex);
#endif
		status = cnd_timedwait(&answered, &mutex, &deadline);
	}
#ifdef TRUSTS_RETURN
	assert(answer == 42);
#endif
	mtx_unlock(&mutex);
	thrd_join(thread, &result);
	assert(result == 7);
}
