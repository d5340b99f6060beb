// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* FUTEX_WAIT, FUTEX_WAIT_BITSET and futex_waitv(). */
#include <signal.h>

#include "../backend/backend.h"
#include "../backend/clock.h"
#include "futex.h"
#include "reach.h"
#include "rules.h"
#include "../backend/syscall.h"

#define SMALLEST_PAGE 4096

/* Linux reads a new signal mask before it notices that we did not say what to do with it. */
static bool page_is_readable(uintptr_t page)
{
	return page == (uintptr_t)&page / SMALLEST_PAGE ||
	       (page && tutex_syscall(SYS_rt_sigprocmask, -1, (long)(page * SMALLEST_PAGE), 0,
				      sizeof(uint64_t), 0, 0) != -EFAULT);
}

/* A bad pointer must give EFAULT and no crash. @size is at most a page. */
static bool is_readable(uintptr_t address, size_t size)
{
	uintptr_t first = address / SMALLEST_PAGE, last = (address + size - 1) / SMALLEST_PAGE;

	return page_is_readable(first) && (last == first || page_is_readable(last));
}

/* Read the call's fourth argument. False if Linux would refuse it. */
static bool read_timeout(const struct futex_call *call, struct tutex_deadline *time)
{
	uintptr_t address = call->timeout_or_count;

	if (call->number == SYS_futex) {
		const long *narrow = (const long *)address;

		if (!is_readable(address, 2 * sizeof(long)))
			return false;
		*time = (struct tutex_deadline){ .sec = narrow[0], .nsec = narrow[1] };
	} else {
		const struct tutex_deadline *wide = (const struct tutex_deadline *)address;

		if (!is_readable(address, sizeof(*wide)))
			return false;
		/* In a 32-bit program, half of the nanoseconds are padding. */
		*time = (struct tutex_deadline){ .sec = wide->sec, .nsec = (long)wide->nsec };
	}
	return tutex_deadline_valid(time, TUTEX_TIMED);
}

static void count_from_now(struct tutex_deadline *time)
{
	uint64_t ns = tutex_now_ns() + time->nsec;

	time->nsec = ns % NS_PER_SEC;
	if (__builtin_add_overflow(time->sec, ns / NS_PER_SEC, &time->sec))
		time->sec = INT64_MAX;
}

long futex_wait(const struct futex_call *call)
{
	bool plain = ((int)call->op & FUTEX_CMD_MASK) == FUTEX_WAIT;
	struct tutex_wait_args args = {
		.word = (uintptr_t)call->word,
		.expected = (uint32_t)call->value,
		.bitset = plain ? TUTEX_BITSET_ANY : (uint32_t)call->value3,
		.flags = sharing_of(call->op),
	};

	if (args.flags && outsiders_can_wake(args.word, args.expected))
		return ASK_LINUX;

	if (call->timeout_or_count) {
		if (!read_timeout(call, &args.deadline))
			return ASK_LINUX;
		if (plain)
			count_from_now(&args.deadline);
		args.flags |= TUTEX_TIMED | (call->op & FUTEX_CLOCK_REALTIME ? TUTEX_REALTIME : 0);
	}
	return answer_or_ask_linux(tutex_call(TUTEX_IOC_WAIT, &args));
}

/* False if any of the @n words is malformed, or must wait on Linux: then all of them do. */
static bool translate(const struct futex_waitv *from, struct tutex_wait_entry *to, uint32_t n)
{
	if (!n || n > TUTEX_WAIT_ANY_MAX || !is_readable((uintptr_t)from, n * sizeof(*from)))
		return false;

	for (uint32_t i = 0; i < n; i++) {
		to[i] = (struct tutex_wait_entry){
			.word = from[i].uaddr,
			.expected = from[i].val,
			.flags = sharing_of(from[i].flags),
			.pad = from[i].__reserved,
		};
		if ((from[i].flags & ~FUTEX_PRIVATE_FLAG) != FUTEX_32 ||
		    (to[i].flags && outsiders_can_wake(to[i].word, to[i].expected)))
			return false;
	}
	return true;
}

static bool is_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

/* We cannot tell which signal came. Would all that could have come restart a system call? */
static bool every_handler_restarts(void)
{
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int signal = 1; signal < NSIG; signal++) {
		struct sigaction action;

		/* glibc keeps the signals just below SIGRTMIN for itself. */
		if (is_fault(signal) || sigismember(&blocked, signal) ||
		    (signal >= __SIGRTMIN && signal < SIGRTMIN) || sigaction(signal, NULL, &action))
			continue;
		if (!(action.sa_flags & SA_RESTART) &&
		    ((action.sa_flags & SA_RESETHAND) ||
		     (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)))
			return false;
	}
	return true;
}

long futex_wait_vector(const struct futex_call *call)
{
	struct tutex_wait_entry entries[TUTEX_WAIT_ANY_MAX];
	struct tutex_wait_any_args args = { .entries = (uintptr_t)entries, .n = call->args[1] };
	uint32_t flags = call->args[2];
	clockid_t clock = call->args[4];
	int ret;

	if (flags || !translate((const struct futex_waitv *)call->args[0], entries, args.n))
		return ASK_LINUX;

	if (call->timeout_or_count) {
		if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) ||
		    !read_timeout(call, &args.deadline))
			return ASK_LINUX;
		args.flags = TUTEX_TIMED | (clock == CLOCK_REALTIME ? TUTEX_REALTIME : 0);
	}

	/* Alone among the timed waits, futex_waitv() honours SA_RESTART. */
	do {
		ret = tutex_call(TUTEX_IOC_WAIT_ANY, &args);
	} while (ret == -EINTR && args.flags && every_handler_restarts());
	return answer_or_ask_linux(ret);
}
