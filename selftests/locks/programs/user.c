// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A user's program, in the common subset of C11 and C++. */
#include <errno.h>
#include <stdio.h>
#include <tutex.h>

static tutex_mutex_t mutex;

int main(void)
{
	const struct timespec long_ago = { 0, 1 }, malformed = { 0, 1000000000 };
	bool right;

	tutex_mutex_lock(&mutex);
	right = tutex_mutex_timedlock(&mutex, &long_ago, 0) == -ETIMEDOUT &&
		tutex_mutex_timedlock(&mutex, &malformed, 0) == -EINVAL;
	tutex_mutex_unlock(&mutex);
	puts(tutex_backend_name());
	return !right;
}
