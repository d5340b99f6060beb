// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* syscall(), as the program sees it and as the library does. This replaces ../syscall.c. */
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "futex.h"
#include "glibc.h"
#include "reach.h"
#include "../backend/syscall.h"

long tutex_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	int saved_errno = errno;
	long ret;

	tally_system_call(number, b);
	ret = GLIBC(syscall)(number, a, b, c, d, e, f);
	ret = ret == -1 ? -errno : ret;
	errno = saved_errno;
	return ret;
}

static long pass_on(long number, const long args[])
{
	long ret;

	reach_before_call(number, args);
	ret = GLIBC(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);
	reach_after_call(number, args, ret);
	return ret;
}

INTERPOSE long syscall(long sysno, ...)
{
	struct futex_call call = { .number = sysno };
	va_list rest;
	long ret;

	/* Like glibc, take six arguments however many there are. */
	va_start(rest, sysno);
	for (int i = 0; i < 6; i++)
		call.args[i] = va_arg(rest, long);
	va_end(rest);

	if (!futex_handles(sysno))
		return pass_on(sysno, call.args);

	ret = futex_serve(&call);
	if (ret >= 0)
		return ret;
	errno = -ret;
	return -1;
}
