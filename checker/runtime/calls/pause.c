// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replaces what the library's spinning asks of the real machine: its time and its CPUs. */
#include "../../../userlib/locks/backoff.h"
#include "../runtime.h"

EXPORT void __wrap_tutex_pause_for(unsigned int ns)
{
}

EXPORT void tutex_wake_as_owner(int (*wake)(const void *word, int count, unsigned int flags),
				const uint32_t *word, int count, unsigned int flags)
{
	wake(word, count, flags);
}
