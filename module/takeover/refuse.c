// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* All of tutex_takeover.ko, for a kernel that it does not support. Kbuild gives the reason. */
#include <linux/module.h>

static int __init takeover_init(void)
{
	pr_err(KBUILD_MODNAME ": " REASON "\n");
	return -EOPNOTSUPP;
}
module_init(takeover_init);

MODULE_DESCRIPTION("Says why tutex cannot serve this kernel's futex calls");
MODULE_LICENSE("Dual MIT/GPL");
