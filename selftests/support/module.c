// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support.h"
#include "tutex_abi.h"

/* Holds no descriptor between questions, so a test may close them all or unload the module. */
static int ask(unsigned long command, void *argument)
{
	int device = open(TUTEX_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	int answer;

	must(device >= 0);
	answer = ioctl(device, command, argument);
	must(answer >= 0);
	close(device);
	return answer;
}

int module_waiters(const void *word, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)word, .flags = flags };

	return ask(TUTEX_IOC_WAITERS, &args);
}

bool await_waiters(const void *word, unsigned int flags, int count)
{
	return eventually(module_waiters(word, flags) == count);
}

uint64_t module_stat(unsigned int stat)
{
	struct tutex_stats stats = {};

	ask(TUTEX_IOC_STATS, &stats);
	return stats.value[stat];
}
