// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the compiler and the explorer within limits, in a scratch folder that is always removed. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define MEMORY_LIMIT (2ULL << 30)
#define FILE_LIMIT (64ULL << 20)

/* The limit is on CPU time, which load does not change. This one is for a child that blocks. */
#define WALL_FACTOR 10

static char *scratch;
static sigset_t usual_mask, awaited;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* A signal that was held back ends the command here. */
static void remove_scratch(void)
{
	folder_remove(scratch);
	sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

static void make_scratch(void)
{
	const char *parent = getenv("TMPDIR");

	command_hold_signals(&awaited, &usual_mask);

	parent = parent && *parent ? parent : "/tmp";
	scratch = text("%s/tutex-check.XXXXXX", parent);
	if (!mkdtemp(scratch))
		verdict_unchecked("system",
				  text("cannot make a folder in %s: %s", parent, strerror(errno)),
				  NULL);
	atexit(remove_scratch);
}

const char *scratch_path(const char *name)
{
	if (!scratch)
		make_scratch();
	return text("%s/%s", scratch, name);
}

static void limit(int resource, rlim_t value, rlim_t grace)
{
	setrlimit(resource, &(struct rlimit){ value, value + grace });
}

static void __attribute__((noreturn))
become(const char *const argv[], const char *log, long seconds)
{
	int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	setenv("TMPDIR", scratch, 1);
	limit(RLIMIT_CPU, seconds, 1);
	limit(RLIMIT_AS, MEMORY_LIMIT, 0);
	limit(RLIMIT_FSIZE, FILE_LIMIT, 0);
	limit(RLIMIT_CORE, 0, 0);

	execvp(argv[0], (char *const *)argv);
	dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(127);
}

/* Its output goes to the file @log. */
enum child_end child_run(const char *const argv[], const char *log, long seconds)
{
	const struct timespec patience = { .tv_sec = seconds * WALL_FACTOR };
	pid_t child = fork();
	int status;

	if (child < 0)
		verdict_unchecked("system", text("cannot fork: %s", strerror(errno)), NULL);
	if (!child)
		become(argv, log, seconds);
	setpgid(child, child);

	while (!waitpid(child, &status, WNOHANG)) {
		int number = sigtimedwait(&awaited, NULL, &patience);

		if (number == SIGCHLD || (number < 0 && errno == EINTR))
			continue;

		kill(-child, SIGKILL);
		waitpid(child, NULL, 0);
		if (number < 0)
			return CHILD_TOO_SLOW;
		raise(number);
		exit(EXIT_UNCHECKED);
	}
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
		return CHILD_TOO_SLOW;
	return status ? CHILD_FAILED : CHILD_SUCCEEDED;
}
