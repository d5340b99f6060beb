// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Waiting for other threads: until one ends, or until all have arrived at a barrier. */
#include "call.h"

INTERPOSE int pthread_join(pthread_t th, void **thread_return)
{
	return OBSERVE_WAIT(CALL(JOIN, th), NEXT(pthread_join)(th, thread_return));
}

INTERPOSE int pthread_timedjoin_np(pthread_t th, void **thread_return,
				   const struct timespec *abstime)
{
	return OBSERVE_WAIT(CALL(JOIN, th, .timed = true),
			    NEXT(pthread_timedjoin_np)(th, thread_return, abstime));
}

INTERPOSE int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid,
				   const struct timespec *abstime)
{
	return OBSERVE_WAIT(CALL(JOIN, th, .timed = true),
			    NEXT(pthread_clockjoin_np)(th, thread_return, clockid, abstime));
}

INTERPOSE int thrd_join(thrd_t thr, int *res)
{
	return c11_result(OBSERVE_WAIT(CALL(JOIN, thr), c11_error(NEXT(thrd_join)(thr, res))));
}

INTERPOSE int pthread_barrier_wait(pthread_barrier_t *barrier)
{
	struct wait wait;
	int result;

	wait_begin(&wait, CALL(BARRIER, barrier), false, 0);
	result = NEXT(pthread_barrier_wait)(barrier);
	wait_end(&wait, result == PTHREAD_BARRIER_SERIAL_THREAD ? 0 : result);
	return result;
}
