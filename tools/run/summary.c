// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* --summary: counters in memory that the whole family of processes maps. */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "run.h"

/* They open it through our entry in /proc, so they are free to close what they inherit. */
const struct tally *run_share_tally(void)
{
	int created = memfd_create(TALLY_MEMFD, MFD_CLOEXEC);
	int fd = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	void *tally = MAP_FAILED;
	char path[64];

	if (fd >= 0 && !ftruncate(fd, sizeof(struct tally)))
		tally = mmap(NULL, sizeof(struct tally), PROT_READ, MAP_SHARED, fd, 0);
	if (tally == MAP_FAILED)
		error(EXIT_CANNOT_RUN, errno, "cannot make room for the summary");
	close(created);

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	run_set_variable(ENV_TALLY, path);
	return tally;
}

void run_print_summary(const struct tally *tally, const char *backend, const char *lock)
{
	static const char *const names[CALL_KINDS] = {
		[CALL_WAIT] = "waits",
		[CALL_WAKE] = "wakes",
		[CALL_REQUEUE] = "requeues",
		[CALL_ACQUIRE] = "sema_acquires",
		[CALL_RELEASE] = "sema_releases",
		[CALL_PI] = "pi_calls",
	};

	fprintf(stderr, "tutex run: %s backend, %s rung, %" PRIu64 " program%s\n", backend, lock,
		tally->programs, tally->programs == 1 ? "" : "s");
	fprintf(stderr, "%-14s %12s %12s\n", "", "module", "Linux");
	for (int kind = 0; kind < CALL_KINDS; kind++)
		fprintf(stderr, "%-14s %12" PRIu64 " %12" PRIu64 "\n", names[kind],
			tally->calls[kind][SIDE_MODULE], tally->calls[kind][SIDE_LINUX]);
	fprintf(stderr, "%-14s %12s %12" PRIu64 "\n", "glibc_calls", "-", tally->glibc_calls);
}
