// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tutex/calls.h>

#include "syscall.h"

__thread uint64_t tutex_kernel_entry_count __attribute__((tls_model("initial-exec")));

uint64_t tutex_kernel_entries(void)
{
	return tutex_kernel_entry_count;
}
