/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_PROFILE_H
#define TUTEX_PROFILE_H

/* Each begins to observe if its command, `tutex profile` or `tutex order`, runs this program. */
void tutex_profile_start(void);
void tutex_order_start(void);

#endif /* TUTEX_PROFILE_H */
