// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the program, and stopping it with all of its descendants. */
#include <dirent.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../userlib/backend/clock.h"
#include "../lib/child.h"
#include "record.h"

#define COLLECT_NS 50000000ULL /* how often the kernel's buffers are emptied */
#define GRACE_NS 1000000000ULL /* how long a program may take to end when asked */

/* Children that are not the program's: a shell started them before it exec'd us. */
static ARRAY(pid_t) inherited;

/* Returns 0 if it could not be run. A successful exec() closes the pipe; a failed one writes to it. */
static pid_t start(struct run *run)
{
	int channel[2], status;
	pid_t child;

	if (pipe2(channel, O_CLOEXEC)) {
		error(0, errno, "cannot start %s", run->command[0]);
		run->status = W_EXITCODE(EXIT_OURS, 0);
		return 0;
	}
	child = child_fork();
	if (!child) {
		status = W_EXITCODE(child_exec(run->command), 0);
		_exit(write(channel[1], &status, sizeof(status)) < 0);
	}

	close(channel[1]);
	if (read(channel[0], &run->status, sizeof(run->status)) > 0)
		child = 0;
	close(channel[0]);
	return child;
}

/* Call @visit for each living child. True if any call was. */
static bool visit_children(bool (*visit)(pid_t child))
{
	DIR *processes = opendir("/proc");
	bool any = false;

	if (!processes)
		return false;
	for (struct dirent *entry; (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && !waitpid(pid, NULL, WNOHANG))
			any |= visit(pid);
	}
	closedir(processes);
	return any;
}

static bool note_inherited(pid_t child)
{
	ARRAY_PUSH(&inherited, child);
	return true;
}

/* Only we can reap a child of ours, so its id is never stale. */
static bool kill_unless_inherited(pid_t child)
{
	for (size_t i = 0; i < inherited.count; i++) {
		if (inherited.at[i] == child)
			return false;
	}
	return !kill(child, SIGKILL) && waitpid(child, NULL, 0) == child;
}

/* What the terminal sends has reached the program already. */
static void stop(pid_t child, const siginfo_t *interrupt)
{
	uint64_t deadline = tutex_now_ns() + GRACE_NS;

	if (interrupt->si_code != SI_KERNEL)
		kill(child, interrupt->si_signo ?: SIGTERM);
	while (child_wait(&child, 1, deadline).signal.si_signo)
		;

	/* The children of each killed process become ours, so repeat. */
	while (visit_children(kill_unless_inherited))
		;
}

bool program_run(struct run *run)
{
	siginfo_t interrupt = { 0 };
	uint64_t deadline;
	pid_t child;

	visit_children(note_inherited);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	run->date = time(NULL);
	run->start_ns = tutex_now_ns();
	child = start(run);
	if (!child)
		return false;

	deadline = run->duration_ns ? run->start_ns + run->duration_ns : NO_DEADLINE;
	for (;; module_collect(run)) {
		uint64_t next = tutex_now_ns() + COLLECT_NS;
		struct child_event event = child_wait(&child, 1, next < deadline ? next : deadline);

		run->end_ns = tutex_now_ns();

		/* A closed standard error must not lose the recording. */
		if (event.signal.si_signo && event.signal.si_signo != SIGPIPE) {
			interrupt = event.signal;
			run->ending = ENDED_BY_INTERRUPT;
			run->status = W_EXITCODE(0, interrupt.si_signo);
			break;
		}
		if (event.pid) {
			run->status = event.status;
			return true;
		}
		if (run->end_ns >= deadline) {
			run->ending = ENDED_BY_DURATION;
			break;
		}
	}
	event_log_close(run);
	stop(child, &interrupt);
	return true;
}
