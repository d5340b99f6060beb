// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The explorer's entry point. Its arguments are the report's file, and the program's argv. */
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "runtime.h"

struct report *report;

void give_up(const char *problem)
{
	if (report)
		snprintf(report->problem, sizeof(report->problem), "%s", problem);
	_exit(1);
}

EXPORT int __wrap_main(int argc, char **argv)
{
	int fd = argc > 2 ? open(argv[1], O_RDWR) : -1;

	report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (report == MAP_FAILED)
		return 1;
	program_arguments = argv + 2;

	/* Otherwise each thread would reserve a large part of the memory limit. */
	mallopt(M_ARENA_MAX, 1);
	if (tutex_init())
		give_up("the library found no backend");
	threads_set_up();
	if (report->request.program)
		explore_program();
	else
		explore_lock();
	report->finished = true;
	_exit(0);
}
