/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The threads of a live process, and which of them owns a POSIX mutex. */
#ifndef TOOLS_LIB_THREADS_H
#define TOOLS_LIB_THREADS_H

#include <pthread.h>

#include "array.h"

struct thread_status {
	pid_t tid;
	pid_t inner_tid; /* in its own PID namespace: this is the id that locks record */
	pid_t tracer; /* 0 if there is none */
	bool exited;
	char name[16]; /* printable ASCII */
};

typedef ARRAY(struct thread_status) thread_list_t;

/* Empty if the process is gone. free() its items. */
thread_list_t threads_of_process(pid_t pid);

/*
 * The owner that @copy records, if it looks like a locked POSIX mutex; or else 0. glibc records the
 * owner of every mutex, and "tutex run" that of a recursive or error-checking one.
 */
pid_t posix_mutex_owner(const pthread_mutex_t *copy);

#endif /* TOOLS_LIB_THREADS_H */
