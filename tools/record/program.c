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

#include "../../userlib/backend/deadline.h"
#include "../run/run.h"
#include "record.h"

#define COLLECT_NS 50000000ULL /* how often the kernel's buffers are emptied */
#define GRACE_NS 1000000000ULL /* how long a program may take to end when asked */

static sigset_t held, program_mask;
static sighandler_t program_sigchld;

/* Children that are not the program's: a shell had them before it became us. */
static ARRAY(pid_t) inherited;

void program_hold_signals(void)
{
	program_sigchld = signal(SIGCHLD, SIG_DFL);
	command_hold_signals(&held, &program_mask);

	/* It stays blocked, and is never taken: a closed standard error must not cost the recording. */
	sigdelset(&held, SIGPIPE);
}

/* A successful exec() closes the pipe. A failed one writes errno to it. */
static pid_t start(struct run *run)
{
	int channel[2], err = 0;
	pid_t child = pipe2(channel, O_CLOEXEC) ? -1 : fork();

	if (child < 0) {
		error(0, errno, "cannot start %s", run->command[0]);
		run->status = W_EXITCODE(EXIT_OURS, 0);
		return 0;
	}
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGCHLD, program_sigchld);
		sigprocmask(SIG_SETMASK, &program_mask, NULL);
		execvp(run->command[0], run->command);
		_exit(write(channel[1], &errno, sizeof(errno)) < 0);
	}

	close(channel[1]);
	if (read(channel[0], &err, sizeof(err)) > 0) {
		error(0, err, "cannot run %s", run->command[0]);
		run->status = W_EXITCODE(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, 0);
		child = 0;
	}
	close(channel[0]);
	return child;
}

/* Orphans are ours to reap too. True once @child has ended. */
static bool reap(pid_t child, int *child_status)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid == child) {
			*child_status = status;
			return true;
		}
	}
	return false;
}

/* Wait for a held signal until @deadline, but no longer than COLLECT_NS. si_signo is 0 if none. */
static siginfo_t await_signal(uint64_t deadline)
{
	uint64_t now = tutex_now_ns(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { .tv_nsec = (long)(left < COLLECT_NS ? left : COLLECT_NS) };
	siginfo_t info = { 0 };

	sigtimedwait(&held, &info, &timeout);
	return info;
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
	int status;

	if (interrupt->si_code != SI_KERNEL)
		kill(child, interrupt->si_signo ?: SIGTERM);
	while (!reap(child, &status) && tutex_now_ns() < deadline)
		await_signal(deadline);

	/* Each that dies leaves its own children to us. */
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

	deadline = run->duration_ns ? run->start_ns + run->duration_ns : UINT64_MAX;
	for (;; module_collect(run)) {
		siginfo_t info = await_signal(deadline);

		run->end_ns = tutex_now_ns();
		if (info.si_signo && info.si_signo != SIGCHLD) {
			interrupt = info;
			run->ending = ENDED_BY_INTERRUPT;
			run->status = W_EXITCODE(0, info.si_signo);
			break;
		}
		if (reap(child, &run->status)) {
			run->end_ns = tutex_now_ns();
			return true;
		}
		if (run->end_ns >= deadline) {
			run->ending = ENDED_BY_DURATION;
			break;
		}
	}
	journal_ask_names(run);
	stop(child, &interrupt);
	return true;
}
