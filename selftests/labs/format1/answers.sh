# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Correct answers in format 1, written differently from our solutions. They stand for files that
# students have saved, so never update the names in them. starters.tar.gz holds what
# 'tutex lab start' wrote in format 1, without the lessons and given/.

# old_starter LAB [FOLDER]
old_starter() {
	mkdir -p "${2:-$1}"
	tar -xzf "$ROOT/selftests/labs/format1/starters.tar.gz" -C "${2:-$1}" --strip-components=1 "$1"
}

# old_answer LAB [FOLDER]
old_answer() {
	old_starter "$@"
	(cd "${2:-$1}" && "answer_$1" && rm -f before)
}

# change_every_function FILE...: adds a statement to each, so that it counts as the student's.
change_every_function() {
	local file

	for file; do
		edit "$file" 's/^{/{ (void)0;/'
	done
}

# body FILE FUNCTION: standard input becomes the body of a function that was cut out.
body() {
	edit "$1" "/\"$2() is not written yet\"/ { r /dev/stdin
		d }"
}

# after FILE PATTERN: inserts standard input after the line that matches.
after() {
	edit "$1" "/$2/ r /dev/stdin"
}

answer_flag() {
	edit flag.c 's/atomic_load(&l->held)/atomic_fetch_or(\&l->held, 1)/'
	edit peterson.c 's/memory_order_release/memory_order_seq_cst/'
}

answer_bugs() {
	edit retry.c 's/^\t\t;/\t\tseen \&= 0;/'
	edit eager.c 's/memory_order_relaxed/memory_order_seq_cst/'
	edit ticket.c 's/serving, 1, 0/serving, TUTEX_WAKE_ALL, 0/'
	edit thrifty.c 's/^\t\tif (atomic_compare.*/\t\tif (atomic_exchange(\&l->state, CONTENDED) == FREE)/'
	edit counter.c 's/tutex_semacquire(.*)/while (&)/'
	edit tidy.c '/atomic_fetch_add/d; s/^\tatomic_store.*/\tl->uses++;\n&/'
}

# A field added to the lock, an old attempt under #if 0, and braces in comments and literals.
answer_spin() {
	edit spin.h 's/^#include "hook.h"/&\n#define TAKEN 7\ntypedef char mark_t;/'
	edit spin.h 's/^\tuint32_t locked;/&\n\tmark_t mark;/'
	body spin.h tutex_spin_trylock <<-'EOF'
		uint32_t seen = 0; // }
		if (tutex_observed())
			return tutex_observed_try(lock, TUTEX_KIND_SPIN);
		if (!tutex_cas(&lock->locked, &seen, TAKEN, __ATOMIC_ACQUIRE)) return false;
		lock->mark = '{';
		return true;
	EOF
	body spin.h tutex_spin_unlock <<-'EOF'
		tutex_hook_release(lock, TUTEX_KIND_SPIN);
		__atomic_exchange_n(&lock->locked, 0, __ATOMIC_RELEASE);
	EOF
	after spin.c '"deadline.h"' <<-'EOF'
		#if 0
		This one didn't work
		#endif
		#if 0
		int tutex_spin_lock_slow(tutex_spin_t *lock) { return "}\""; }
		#else
		#define LOOKS_FREE(lock) \
			(tutex_peek(&(lock)->locked) != TAKEN)
		#endif
		static int spin(tutex_spin_t *, const struct timespec *, unsigned int);
	EOF
	body spin.c tutex_spin_lock_slow <<<'return tutex_lock_deadline_valid(deadline, flags) ? spin(lock, deadline, flags) : -EINVAL;'
	cat >>spin.c <<-'EOF'
		static int spin(tutex_spin_t *lock, const struct timespec *until, unsigned int clock) {
			for (struct tutex_backoff b = { 0 };; tutex_backoff_pause(&b)) {
				if (LOOKS_FREE(lock) && tutex_spin_trylock(lock)) return 0;
				if (tutex_deadline_passed(until, clock)) return -ETIMEDOUT;
			}
		}
	EOF
}

# Drepper's second version, which uses only compare-and-swap to lock.
answer_futex() {
	after futex.h '^} tutex_futex_t;' <<-'EOF'
		static inline uint32_t cmpxchg(tutex_futex_t *lock, uint32_t from, uint32_t to) {
			tutex_cas(&lock->state, &from, to, __ATOMIC_ACQUIRE);
			return from;
		}
	EOF
	body futex.h tutex_futex_trylock <<<'return !cmpxchg(lock, TUTEX_FUTEX_FREE, TUTEX_FUTEX_HELD);'
	body futex.h tutex_futex_unlock <<-'EOF'
		uint32_t sharing = lock->sharing;
		uint32_t was = __atomic_exchange_n(&lock->state, 0, __ATOMIC_RELEASE);
		if (was != 1) tutex_futex_unlock_slow(lock, was, sharing);
	EOF
	body futex.c tutex_futex_lock_slow <<-'EOF'
		if (!tutex_lock_deadline_valid(deadline, flags)) return -EINVAL;
		for (uint32_t seen; (seen = cmpxchg(lock, 0, 2));)
			if ((seen == 2 || cmpxchg(lock, 1, 2)) &&
			    tutex_sleep_on(&lock->state, 2, deadline, flags | tutex_sharing_flags(lock->sharing)))
				return -ETIMEDOUT;
		return 0;
	EOF
	body futex.c tutex_futex_unlock_slow <<-'EOF'
		if (!was) tutex_die("not locked");
		tutex_wake_sleepers(&lock->state, 1, tutex_release_flags(sharing));
	EOF
}

# It includes library headers that the starter did not.
answer_hybrid() {
	after hybrid.c '"backoff.h"' <<-'EOF'
		#include <errno.h>
		#include "deadline.h"
		#include "sleep.h"
		enum { LOOKS = 4 };
	EOF
	body hybrid.c tutex_hybrid_lock_slow <<-'EOF'
		struct tutex_backoff backoff = { 0 };
		if (!tutex_lock_deadline_valid(deadline, flags)) return -EINVAL;
		for (int i = 0; i < LOOKS && tutex_backoff_spin(&backoff); i++)
			if (!tutex_peek(&lock->futex.state) && tutex_futex_trylock(&lock->futex)) return 0;
		return tutex_futex_lock_slow(&lock->futex, deadline, flags);
	EOF
}

# dequeue() no longer lowers nwait: its callers do.
answer_sema() {
	edit sema_table.c '/__atomic_store_n(&root->nwait/d
		s/^\t\tdequeue(root, waiter, TUTEX_NOTHING_YET)/&, uncount(root)/
		s/^static uint32_t \*units_at/static void uncount(struct tutex_sema_root *root)\
		{ __atomic_fetch_sub(\&root->nwait, 1, __ATOMIC_RELAXED); }\n&/'
	body sema_table.c tutex_take_unit <<-'EOF'
		uint32_t n = __atomic_load_n(units_at(word), __ATOMIC_SEQ_CST);
		while (n && !tutex_cas(units_at(word), &n, n - 1, __ATOMIC_ACQUIRE));
		return n;
	EOF
	body sema_table.c wake_first <<-'EOF'
		struct tutex_sema_root *root = tutex_table_root(word);
		struct tutex_key key = { .offset = word };
		if (!__atomic_fetch_add(&root->nwait, 0, __ATOMIC_SEQ_CST)) return false;
		tutex_lock_as_thread(&root->lock);
		struct tutex_waiter *first = (struct tutex_waiter *)tutex_treap_first(&root->treap, &key);
		if (first) dequeue(root, first, grant), uncount(root);
		tutex_hybrid_unlock(&root->lock);
		if (first) wake(first, grant);
		return first != NULL;
	EOF
	body sema_table.c take_or_queue <<-'EOF'
		struct tutex_sema_root *root = tutex_table_root(word);
		if (tutex_take_unit(word)) return true;
		tutex_lock_as_thread(&root->lock);
		__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST);
		bool got = tutex_take_unit(word);
		got ? uncount(root) : enqueue(root, waiter, lifo);
		tutex_hybrid_unlock(&root->lock);
		return got;
	EOF
}

# It changes a constant, adds a field, and has a type of its own.
answer_handoff() {
	edit mutex.c 's/STARVATION_NS 200000/STARVATION_NS 300000/; s/^\tuint64_t woken;/\tint wakes;\n&/'
	after mutex.c '^\/\* Unlocking' <<-'EOF'
		struct plan { uint64_t next; unsigned int manner; };
		static struct plan plan(uint64_t s) {
			if (!tutex_mutex_needs_wake(s)) return (struct plan){ s & ~LOCKED };
			s -= ONE(WAITERS);
			if (s & STARVING) return (struct plan){ s | HANDED, TUTEX_HANDOFF };
			return (struct plan){ (s ^ LOCKED ^ WOKEN) + ONE_UNIT, TUTEX_POSTED };
		}
	EOF
	body mutex.c accept_handoff <<-'EOF'
		bool mine = tutex_peek(&me->mutex->both) & HANDED;
		if (mine) __atomic_fetch_and(&me->mutex->both, ~HANDED & ~me->starving, __ATOMIC_ACQUIRE);
		return mine;
	EOF
	body mutex.c note_woken <<-'EOF'
		if (!me->wakes++) me->first_woken_ns = tutex_now_ns();
		else if (tutex_now_ns() >= me->first_woken_ns + STARVATION_NS) me->starving = STARVING;
		me->woken = WOKEN;
	EOF
	body mutex.c tutex_mutex_unlock_slow <<-'EOF'
		uint64_t seen = tutex_peek(&mutex->both);
		struct plan p;
		do {
			if (!(seen & LOCKED) || (seen & HANDED)) tutex_die("not the owner");
			p = plan(without_ghosts(seen));
		} while (!tutex_cas(&mutex->both, &seen, p.next, __ATOMIC_RELEASE));
		if (p.manner) tutex_give_unit(&mutex->half.sema, p.manner | tutex_release_flags(FIELD(seen, SHARING)));
	EOF
}

answer_fiber() {
	after worker.c '"sanitizers.h"' <<<'static unsigned long parks;'
	body worker.c tutex_fiber_park <<-'EOF'
		parks++;
		if (!(flags & TUTEX_TIMED)) return switch_to(self, pick(self->worker));
		tutex_timer_arm(&self->timer, deadline, flags);
		tutex_fiber_park(self, NULL, 0);
		tutex_timer_cancel(&self->timer);
	EOF
	body worker.c tutex_fiber_unpark <<-'EOF'
		prefetch_stack(fiber);
		fiber->waker = this_worker ? this_worker->running : NULL;
		if (!this_worker || (tutex_peek(&this_worker->next) && !handoff)) return tutex_worker_enqueue(fiber);
		struct tutex_fiber *old = put_next(this_worker, fiber);
		if (old) tutex_worker_enqueue(old);
	EOF
	body worker.c tutex_fiber_give_way <<-'EOF'
		struct tutex_fiber *next = pick(self->worker);
		if (!next) return;
		tutex_worker_enqueue(self);
		switch_to(self, next);
	EOF
}

answer_table() {
	body table.c enqueue <<-'EOF'
		struct tutex_waiter *head = first_waiter(bucket, &waiter->word.key);
		INIT_LIST_HEAD(&waiter->queue);
		INIT_HLIST_NODE(&waiter->chain);
		if (head) list_add_tail(&waiter->queue, &head->queue);
		else hlist_add_head(&waiter->chain, &bucket->chain);
		waiter->serial = bucket->next_serial++;
		smp_store_release(&waiter->bucket, bucket);
	EOF
	body table.c tutex_table_add <<-'EOF'
		struct tutex_bucket *b = tutex_bucket_of(&waiter->word.key);
		int err;
		again:
		tutex_bucket_enter(b);
		tutex_race_point(TUTEX_RACE_COUNTED);
		spin_lock(&b->lock);
		waiter->hint = tutex_hint_raise(&waiter->word.key);
		err = tutex_word_compare(&waiter->word, waiter->expected);
		err ? uncount(waiter, b) : enqueue(b, waiter);
		if (!err) trace_tutex_wait(waiter->sleeper, &waiter->word, NULL, false);
		spin_unlock(&b->lock);
		if (tutex_word_retry(&waiter->word, TUTEX_READ, &err)) goto again;
		return err;
	EOF
	after wake.c '"wake.h"' <<-'EOF'
		static bool claim(struct tutex_waiter *w, u32 bits) {
			return (w->bitset & bits) && w->sleeper->task != current && tutex_sleeper_claim(w->sleeper, w->index);
		}
	EOF
	body wake.c tutex_claim_waiters <<-'EOF'
		struct tutex_waiter *w;
		int left = count;
		while (left > 0 && (w = tutex_walk_next(walk))) {
			if (!claim(w, bitset)) continue;
			list_add_tail(&w->sleeper->link, claimed);
			trace_tutex_wake(w->sleeper, &w->word.key, false);
			tutex_table_unlink(w);
			left--;
		}
		tutex_count_many(TUTEX_STAT_WOKEN, count - left);
		return count - left;
	EOF
	body wake.c wake_in_bucket <<-'EOF'
		struct tutex_walk walk;
		LIST_HEAD(mine);
		spin_lock(&bucket->lock);
		tutex_walk_begin(&walk, &key, bucket, bucket);
		count = tutex_claim_waiters(&walk, count, bitset, &mine);
		tutex_unlock_and_unpark(bucket, bucket, &mine, count, placement);
		return count;
	EOF
}

answer_treap() {
	after treap.c '"treap.h"' <<<'typedef struct tutex_treap_node **link_t;'
	body treap.c find_link <<-'EOF'
		for (link_t at = &treap->top;; at = link_towards(*at, key))
			if (!*at || tutex_key_equal(&(*at)->key, key)) return at;
	EOF
	body treap.c split_under <<-'EOF'
		link_t ends[2] = { &node->left, &node->right };
		while (tree) {
			bool larger = tutex_key_less(&node->key, &tree->key);
			*ends[larger] = tree;
			ends[larger] = link_towards(tree, &node->key);
			tree = *ends[larger];
		}
		*ends[0] = *ends[1] = NULL;
	EOF
	body treap.c merge_at <<-'EOF'
		while (smaller && larger)
			if (larger->priority < smaller->priority) *link = larger, link = &larger->left, larger = *link;
			else *link = smaller, link = &smaller->right, smaller = *link;
		*link = smaller ?: larger;
	EOF
	body treap.c add_key <<-'EOF'
		link_t at = &treap->top;
		node->next = node->prev = node;
		node->length = 1;
		node->priority = tutex_key_hash(&node->key, seed);
		for (; *at && node->priority >= (*at)->priority; at = link_towards(*at, &node->key));
		split_under(node, *at);
		*at = node;
	EOF
}
