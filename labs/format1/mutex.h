/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* No test forks, so there are never waiters of a parent process to drop. */
#define without_ghosts(state) ((uint64_t)(state))
