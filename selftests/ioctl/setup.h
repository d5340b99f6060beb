/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What tests set up: waiters, watches, mappings, users and scheduling. */
#ifndef TUTEX_SELFTESTS_SETUP_H
#define TUTEX_SELFTESTS_SETUP_H

#include <fcntl.h>
#include <signal.h>

#include "request.h"

#define HOUR (3600 * SECOND)
#define PAGE 4096
#define ORDINARY_USER 54321

/* A thread that issues one request. */
struct waiter {
	struct call call;
	struct request request;
};

void start(struct waiter *waiter, struct request request);
/* The same, and return once it is queued. */
void park(struct waiter *waiter, struct request request);
void park_all(struct waiter *first, int n, struct request request);
/* Returns the request's result. */
long finish(struct waiter *waiter);
/* Whether all their requests returned 0. */
bool all_woken(struct waiter *first, int n);

/* A child that issues @request, and exits with the result or the errno. Returns once it sleeps. */
pid_t park_child(struct request request);

/* A new descriptor with @request armed on it. */
int armed(struct request request);
bool is_readable(int fd);

int new_memfd(size_t size, unsigned int flags);
/* Maps anonymous memory if @fd is -1. */
uint32_t *map(int fd, size_t size, off_t offset, int protection, int flags);
uint32_t *map_shared(int fd);

/* Closes the device and every later descriptor. */
bool closing_empties_tables(void);
struct tutex_info module_info(void);
/* Tests that disturb the whole machine run only where scripts/vm has booted one for them. */
bool is_test_guest(void);
bool is_debug_kernel(void);

/* Call the first before starting waiters. After the second, they run only when the caller sleeps. */
void share_one_cpu(void);
void raise_own_priority(void);

#endif /* TUTEX_SELFTESTS_SETUP_H */
