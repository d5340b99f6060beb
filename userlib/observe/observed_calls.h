/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The part of observe/ that is in libtutex itself. The rest is declared in <tutex/observed.h>. */
#ifndef TUTEX_OBSERVED_CALLS_H
#define TUTEX_OBSERVED_CALLS_H

#include "../locks/cond_wait.h"

/* tutex_cond_spin() and then tutex_cond_sleep(), reported as a sleep on the variable. */
int tutex_observed_cond_sleep(const struct tutex_cond_waiter *waiter,
			      const struct timespec *deadline, unsigned int flags);

#endif /* TUTEX_OBSERVED_CALLS_H */
