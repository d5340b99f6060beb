/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a lock's address to its record in the profile store. Each process has its own records. */
#ifndef TUTEX_LOCK_INDEX_H
#define TUTEX_LOCK_INDEX_H

#include "observer.h"
#include "profile_store.h"

#define INDEX_BITS 19

struct index_entry {
	const void *address; /* it never changes once it is set */
	uint32_t record; /* 0 until the lock is used, and again once it is destroyed */
	uint32_t created_at; /* a stack, or 0 */
};

/* A child of fork() finds it zeroed. */
struct lock_index {
	struct index_entry entries[1 << INDEX_BITS];
	uint32_t used;
	uint32_t process;
};

extern __attribute__((visibility("hidden"))) struct lock_index *tutex_lock_index;

void tutex_lock_index_start(struct profile_store *for_records);

/* A number that no other process of the run has. */
uint32_t tutex_process_number(void);

/* The record of the event's lock, which is added if it is new. 0 if the store is full. */
uint32_t tutex_lock_record(const struct tutex_event *event);

/* The event's lock is being created or destroyed. */
void tutex_lock_forget(const struct tutex_event *event);

/* Where the search for @address starts. It usually ends there too. */
static inline struct index_entry *tutex_index_home(const void *address)
{
	uint64_t hash = (uintptr_t)address * 0x9e3779b97f4a7c15ULL;

	return &tutex_lock_index->entries[hash >> (64 - INDEX_BITS)];
}

#endif /* TUTEX_LOCK_INDEX_H */
