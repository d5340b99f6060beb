// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Links libtutex.so. Succeeds if a pthread call shows in the count that it reads from there. */
#include <pthread.h>
#include <tutex.h>

int main(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	uint64_t before = tutex_kernel_entries();

	pthread_mutex_lock(&mutex);
	pthread_mutex_timedlock(&mutex, &(struct timespec){ 0 });
	return tutex_kernel_entries() == before;
}
