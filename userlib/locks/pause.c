// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Idling the CPU for a given time. A pause takes 3 ns on one processor, 50 on
 * the next and hundreds under an emulator, so its length is measured once.
 */
#include "backoff.h"
#include "../backend/deadline.h"

#define TRIAL_PAUSES 32
#define TRIALS 4
#define SHORTEST_PAUSE_NS 2U /* for a clock that is too coarse to tell */

static unsigned int pause_ns;

/* Tell the CPU that this is a spin loop. */
static void relax(unsigned int times)
{
	while (times--) {
#if defined(__x86_64__) || defined(__i386__)
		__builtin_ia32_pause();
#elif defined(__aarch64__)
		__asm__ volatile("isb" ::: "memory"); /* "yield" takes no time on most cores */
#else
		__asm__ volatile("" ::: "memory");
#endif
	}
}

/* The quickest of a few trials, since an interrupt may land in any. */
static unsigned int measure_pause(void)
{
	uint64_t quickest = UINT32_MAX;

	for (int i = 0; i < TRIALS; i++) {
		uint64_t start = tutex_now_ns(), each;

		relax(TRIAL_PAUSES);
		each = (tutex_now_ns() - start) / TRIAL_PAUSES;
		quickest = each < quickest ? each : quickest;
	}
	return quickest > SHORTEST_PAUSE_NS ? quickest : SHORTEST_PAUSE_NS;
}

void tutex_pause_for(unsigned int ns)
{
	unsigned int each = tutex_peek(&pause_ns);

	if (tutex_unlikely(!each)) {
		each = measure_pause();
		__atomic_store_n(&pause_ns, each, __ATOMIC_RELAXED);
	}
	relax((ns + each - 1) / each);
}
