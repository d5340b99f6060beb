/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What this suite needs beyond the common support. All of it works on either backend. */
#ifndef TUTEX_SELFTESTS_LOCKS_HELPERS_H
#define TUTEX_SELFTESTS_LOCKS_HELPERS_H

#include <kselftest_harness.h>
#include <signal.h>
#include <sys/resource.h>
#include <tutex.h>

#include "../support/support.h"

/* selftests/fibers runs these programs too, with fibers for their threads. */
#ifndef ON_FIBERS
#define ON_FIBERS 0
#endif

#define LONG_AGO (&(const struct timespec){ .tv_nsec = 1 })
#define NEVER (&(const struct timespec){ .tv_sec = INT64_MAX })
#define MALFORMED (&(const struct timespec){ .tv_nsec = SECOND })

static inline unsigned int clock_flag(clockid_t clock)
{
	return clock == CLOCK_REALTIME ? TUTEX_REALTIME : 0;
}

static inline bool on_device(void)
{
	return !strcmp(tutex_backend_name(), "device");
}

static inline bool await_queue(const void *word, unsigned int flags, int count)
{
	return eventually(tutex_waiters(word, flags) == count);
}

static inline bool is_set(const bool *flag)
{
	return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}

static inline void set_flag(bool *flag, bool value)
{
	__atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

static inline void start_all(struct call *calls, int count, long (*function)(void *),
			     void *argument)
{
	for (int i = 0; i < count; i++)
		call_start(&calls[i], function, argument);
}

/* Returns the sum of their results. */
static inline long finish_all(struct call *calls, int count)
{
	long sum = 0;

	for (int i = 0; i < count; i++)
		sum += call_finish(&calls[i]);
	return sum;
}

/* Each thread or process that asks gets another seed. */
static inline uint64_t next_seed(uint64_t *seeds)
{
	return __atomic_add_fetch(seeds, 1, __ATOMIC_RELAXED);
}

/* Signals a thread that the caller has seen queued. ThreadSanitizer needs it truly asleep. */
static inline void signal_sleeper(struct call *call, int signal)
{
	must(eventually(is_asleep(__atomic_load_n(&call->tid, __ATOMIC_ACQUIRE))));
	must(pthread_kill(call->thread, signal) == 0);
}

/* Returns once the handler has run. @flags is 0 or SA_RESTART. */
static inline void interrupt(struct call *call, int flags)
{
	unsigned int before = signals_caught();

	catch_signal(SIGUSR1, flags);
	signal_sleeper(call, SIGUSR1);
	must(eventually(signals_caught() > before));
}

/*
 * Freezing holds one waiter inside a signal handler. To its lock it is a thread that the
 * scheduler is slow to run, so a test decides who wins a race.
 */
static bool freeze_wanted, frozen;

static inline void stay_frozen(int signal)
{
	int saved_errno = errno;

	set_flag(&frozen, true);
	must(eventually(!is_set(&freeze_wanted)));
	set_flag(&frozen, false);
	errno = saved_errno;
}

static inline void freeze(struct call *call)
{
	const struct sigaction action = { .sa_handler = stay_frozen };

	must(sigaction(SIGUSR2, &action, NULL) == 0);
	set_flag(&freeze_wanted, true);
	signal_sleeper(call, SIGUSR2);
	must(eventually(is_set(&frozen)));
}

static inline void thaw(void)
{
	set_flag(&freeze_wanted, false);
	must(eventually(!is_set(&frozen)));
}

/* Does @function, run in a child, abort with a message that contains @cause? */
static inline bool aborts_with(const char *cause, long (*function)(void *), void *argument)
{
	int log = memfd_create("stderr", 0), own_stderr = dup(STDERR_FILENO);
	char message[512] = "";
	pid_t child;
	int status;

	must(log >= 0 && own_stderr >= 0);
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0);
	must(dup2(log, STDERR_FILENO) >= 0);
	child = child_start(function, argument);
	must(dup2(own_stderr, STDERR_FILENO) >= 0);
	status = child_finish(child);
	must(pread(log, message, sizeof(message) - 1, 0) >= 0);
	close(log);
	close(own_stderr);

	if (status == -SIGABRT && strstr(message, "tutex: ") == message && strstr(message, cause))
		return true;
	fprintf(stderr, "# the child ended with %d, saying: %s\n", status, message);
	return false;
}

#endif /* TUTEX_SELFTESTS_LOCKS_HELPERS_H */
