// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Count the kernel entries of a lock that keeps no count. glibc's are inline instructions, which
 * no wrapper sees. So a seccomp filter stops each call and notifies a supervisor thread, which
 * counts the call and lets it continue.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trial.h"

#define NO_LISTENER_YET (-2)
#define POLL_MS 5

struct job {
	void (*function)(void *argument);
	void *argument;
	int listener; /* -1 if the filter could not be installed */
};

static uint64_t calls;

uint64_t syscall_count(void)
{
	return __atomic_load_n(&calls, __ATOMIC_RELAXED);
}

/* It applies for ever to this thread and those that it starts. Returns the listener, or -1. */
static int install_filter(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	struct sock_fprog filter = { .len = sizeof(code) / sizeof(*code), .filter = code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return -1;

	/* The second flag has no effect, but a kernel too old to continue a call rejects it. */
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		       SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH, &filter);
}

static void *run_filtered(void *argument)
{
	struct job *job = argument;
	int listener = install_filter();

	__atomic_store_n(&job->listener, listener, __ATOMIC_RELEASE);
	if (listener >= 0)
		job->function(job->argument);
	return NULL;
}

static void count_next_call(int listener)
{
	struct seccomp_notif_resp answer = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
	struct pollfd ready = { .fd = listener, .events = POLLIN };
	struct seccomp_notif call = { 0 };

	poll(&ready, 1, POLL_MS);
	if (!(ready.revents & POLLIN) || ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
		return;

	__atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
	answer.id = call.id;
	TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer));
}

bool with_syscall_count(void (*function)(void *), void *argument)
{
	struct job job = { function, argument, NO_LISTENER_YET };
	pthread_t thread = start_thread(run_filtered, &job);

	/* Do not sleep: the filter would stop the call that wakes us. */
	while (__atomic_load_n(&job.listener, __ATOMIC_ACQUIRE) == NO_LISTENER_YET)
		sched_yield();

	while (pthread_tryjoin_np(thread, NULL))
		count_next_call(job.listener);

	if (job.listener < 0)
		return false;
	close(job.listener);
	return true;
}
