// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loading and unloading the module, and looking for what it has left behind. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fuzz.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define KMEMLEAK_MINIMUM_AGE (6 * SECOND)

static void write_to(const char *path, const char *text)
{
	int file = open(path, O_WRONLY);

	must(file >= 0 && write(file, text, strlen(text)) > 0);
	close(file);
}

void load_module(const char *parameters)
{
	const char *path = getenv("TUTEX_MODULE");
	int file = path ? open(path, O_RDONLY) : -1;

	must(file >= 0 && syscall(SYS_finit_module, file, parameters, 0) == 0);
	close(file);
}

bool unload_module(void)
{
	/* The last close of a file can be put off for a moment. */
	if (eventually(syscall(SYS_delete_module, "tutex", O_NONBLOCK) == 0))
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
bool quota_is_refunded(void)
{
	uint32_t word = 0;
	struct tutex_wait_args args = { (uintptr_t)&word, .bitset = TUTEX_BITSET_ANY };
	int watch = open(TUTEX_DEVICE_PATH, O_RDONLY);
	int err;

	write_to("/sys/module/tutex/parameters/user_waiters_max", "1");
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

	must(mount("none", "/sys/kernel/debug", "debugfs", 0, NULL) == 0 || errno == EBUSY);

	/* An object is reported once it is old enough, and unchanged between two scans. */
	write_to(KMEMLEAK, "scan");
	nap(KMEMLEAK_MINIMUM_AGE);
	write_to(KMEMLEAK, "scan");

	report = fopen(KMEMLEAK, "r");
	must(report);
	while (fgets(line, sizeof(line), report)) {
		printf("# %s", line);
		clean = false;
	}
	fclose(report);
	return clean;
}
