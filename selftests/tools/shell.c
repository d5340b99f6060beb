// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/mman.h>
#include <unistd.h>

#include "../support/support.h"
#include "shell.h"

struct job {
	const char *line;
	int out, err;
};

static long execute(void *argument)
{
	const struct job *job = argument;

	must(dup2(job->out, STDOUT_FILENO) >= 0 && dup2(job->err, STDERR_FILENO) >= 0);
	return execl("/bin/sh", "sh", "-c", job->line, NULL);
}

static void collect(int file, char *text, ssize_t size)
{
	ssize_t length = pread(file, text, size, 0);

	must(length >= 0 && length < size);
	text[length] = '\0';
	close(file);
}

const struct outcome *shell(const char *line)
{
	static struct outcome outcome;
	struct job job = { line, memfd_create("out", 0), memfd_create("err", 0) };

	outcome.status = child_finish(child_start(execute, &job));
	collect(job.out, outcome.out, sizeof(outcome.out));
	collect(job.err, outcome.err, sizeof(outcome.err));
	return &outcome;
}
