// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loading and unloading the module, and looking for what it has left behind. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fuzz.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define KMEMLEAK_MINIMUM_AGE (6 * SECOND)

void load_module(const char *parameters)
{
	must(module_load(parameters) == 0);
}

bool unload_module(void)
{
	/* The last close of a file can be put off for a moment. */
	if (eventually(module_unload() == 0))
		return true;
	printf("# rmmod: %m\n");
	return false;
}

bool tables_are_empty(void)
{
	if (eventually(!module_stat(TUTEX_STAT_WAITERS) && !module_stat(TUTEX_STAT_SEMA_WAITERS)))
		return true;
	printf("# the tables still hold waiters\n");
	return false;
}

/* With the limit at 1, a watch can be armed only if nothing is still charged to us. */
bool quota_is_released(void)
{
	uint32_t word = 0;
	struct tutex_wait_args args = { (uintptr_t)&word, .bitset = TUTEX_BITSET_ANY };
	int watch = open_device();
	int err;

	write_file(MODULE_PARAMETERS "/user_waiters_max", "1");
	err = ioctl(watch, TUTEX_IOC_WATCH, &args);
	if (err)
		printf("# arming the only watch: %m\n");
	close(watch);
	return !err;
}

bool nothing_leaked(void)
{
	char line[256];
	bool clean = true;
	FILE *report;

	/* An object is reported once it is old enough, and unchanged between two scans. */
	write_file(KMEMLEAK, "scan");
	nap(KMEMLEAK_MINIMUM_AGE);
	write_file(KMEMLEAK, "scan");

	report = fopen(KMEMLEAK, "r");
	must(report);
	while (fgets(line, sizeof(line), report)) {
		printf("# %s", line);
		clean = false;
	}
	fclose(report);
	return clean;
}
