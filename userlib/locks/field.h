/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counters packed into a state word, each named by its mask. */
#ifndef TUTEX_FIELD_H
#define TUTEX_FIELD_H

/* A 1 in that field: the mask's lowest bit. */
#define ONE(mask) ((mask) & -(mask))

#define FIELD(state, mask) (((state) & (mask)) / ONE(mask))

#endif /* TUTEX_FIELD_H */
