/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SNAPSHOT_H
#define TUTEX_SNAPSHOT_H

/* The module works without debugfs, so this cannot fail. */
void tutex_snapshot_init(void);
void tutex_snapshot_exit(void);

#endif /* TUTEX_SNAPSHOT_H */
