/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The few names that code in common/ needs, from whichever side compiles it. */
#ifndef TUTEX_PORTABLE_H
#define TUTEX_PORTABLE_H

#include <linux/errno.h>
#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif

#endif /* TUTEX_PORTABLE_H */
