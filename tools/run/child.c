// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the program so that it seems to be us. */
#include <errno.h>
#include <error.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"

void run_exec(char **argv)
{
	int err;

	execvp(argv[0], argv);
	err = errno;
	error(0, err, "cannot run %s", argv[0]);
	_exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* All but the signals of job control, which must stop us as they stop the child. */
static sigset_t signals_to_relay(void)
{
	sigset_t signals;

	sigfillset(&signals);
	sigdelset(&signals, SIGTSTP);
	sigdelset(&signals, SIGTTIN);
	sigdelset(&signals, SIGTTOU);
	return signals;
}

/* Would the child have got this signal in our place, and has it not got it anyway? */
static bool is_meant_for(pid_t child, const siginfo_t *info)
{
	if (info->si_code <= SI_USER)
		return info->si_pid != child;

	/* A terminal signals a whole process group, except that it hangs up on the leader alone. */
	if (info->si_signo == SIGHUP || info->si_signo == SIGCONT)
		return getsid(0) == getpid();

	/* An alarm outlives exec, so it may have been set for the program. */
	return info->si_signo == SIGALRM;
}

static int relay_until_exit(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		if (sigwaitinfo(signals, &info) > 0 && is_meant_for(child, &info))
			kill(child, info.si_signo);
	}
	return status;
}

int run_child(char **argv)
{
	sigset_t signals = signals_to_relay(), old_mask;
	sighandler_t old_sigchld = signal(SIGCHLD, SIG_DFL); /* if ignored, there is no status */
	pid_t child;

	sigprocmask(SIG_BLOCK, &signals, &old_mask);
	child = fork();
	if (child < 0)
		error(EXIT_CANNOT_RUN, errno, "cannot start %s", argv[0]);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one fatal signal that we cannot relay */
		signal(SIGCHLD, old_sigchld);
		sigprocmask(SIG_SETMASK, &old_mask, NULL);
		run_exec(argv);
	}

	/* Whoever is at the other end of a pipe must see the child close it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	return relay_until_exit(child, &signals);
}

void run_end_as(int status)
{
	if (WIFSIGNALED(status)) {
		sigset_t fatal;

		prctl(PR_SET_DUMPABLE, 0); /* our core would replace the child's */
		signal(WTERMSIG(status), SIG_DFL);
		sigemptyset(&fatal);
		sigaddset(&fatal, WTERMSIG(status));
		sigprocmask(SIG_UNBLOCK, &fatal, NULL);
		raise(WTERMSIG(status));
		_exit(128 + WTERMSIG(status));
	}
	_exit(WEXITSTATUS(status));
}
