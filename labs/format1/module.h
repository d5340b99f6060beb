/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* In format 1, table.c and wake.c called tracepoints and counters. No test needs them. */
#define trace_tutex_wait(...) ((void)0)
#define trace_tutex_wake(...) ((void)0)
#define trace_tutex_leave(...) ((void)0)
#define tutex_count_many(...) ((void)0)

#define is_waiting(waiter) ((waiter)->sleeper && tutex_sleeper_waiting((waiter)->sleeper))
