// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

void give_up(const char *file, int line, const char *condition)
{
	fprintf(stderr, "# %s:%d: %s failed (errno: %m)\n", file, line, condition);
	abort();
}

pid_t child_start(long (*function)(void *), void *argument)
{
	pid_t child;

	fflush(NULL);
	child = fork();
	must(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	_exit(function(argument));
}

int child_finish(pid_t child)
{
	int status;

	must(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

bool is_asleep(pid_t tid)
{
	char text[128];
	const char *name_end = NULL;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/stat", tid);
	file = fopen(text, "re");
	if (!file)
		return false;
	if (fgets(text, sizeof(text), file))
		name_end = strrchr(text, ')');
	fclose(file);
	return name_end && name_end[2] == 'S';
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED);
	return memory;
}
