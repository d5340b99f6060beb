// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <unistd.h>

#include "syscall.h"

long tutex_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	int saved_errno = errno;
	long ret = syscall(number, a, b, c, d, e, f);

	if (ret == -1)
		ret = -errno;
	errno = saved_errno;
	return ret;
}
