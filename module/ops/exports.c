// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What tutex.ko lets tutex_takeover.ko use. */
#include <linux/export.h>

#include "debug/debug.h"
#include "ops.h"

EXPORT_PER_CPU_SYMBOL_GPL(tutex_cpu_stats);
EXPORT_SYMBOL_GPL(tutex_finish_wait);
EXPORT_SYMBOL_GPL(tutex_report_result);
EXPORT_SYMBOL_GPL(tutex_requeue_words);
EXPORT_SYMBOL_GPL(tutex_table_add);
EXPORT_SYMBOL_GPL(tutex_table_add_ranked);
EXPORT_SYMBOL_GPL(tutex_table_waiters_on);
EXPORT_SYMBOL_GPL(tutex_wake_key);
EXPORT_SYMBOL_GPL(tutex_wake_two_keys);
