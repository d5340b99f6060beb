/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#include <time.h>

/* The checker's clock starts at 1000 s. */
static const struct timespec soon = { .tv_sec = 1000, .tv_nsec = 500000000 };
