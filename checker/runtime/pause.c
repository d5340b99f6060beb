// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Stands in for what the library's spinning asks of the real machine: its clock and its CPUs. */
#include <tutex/calls.h>

#include "runtime.h"

EXPORT void tutex_pause_for(unsigned int ns)
{
}

EXPORT void tutex_wake_as_owner(const uint32_t *word, int count, unsigned int flags)
{
	tutex_wake(word, count, flags);
}

EXPORT bool tutex_displaced_an_owner(void)
{
	return false;
}
