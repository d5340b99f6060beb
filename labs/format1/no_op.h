/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* table.json gives this name to every call that only reported an event. No test needs those. */
#define format1_no_op(...) ({ 0; })

#define tutex_acquired(lock, err) ((void)(lock), (err))
