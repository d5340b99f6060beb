// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What tutex.ko lets the suites in tutex_kunit.ko reach. Built only on a kernel with KUnit. */
#include <linux/export.h>

#include "ops.h"
#include "quota.h"
#include "race.h"
#include "sema.h"
#include "table.h"
#include "treap.h"
#include "wake.h"
#include "watch.h"

void (*tutex_race_hook)(enum tutex_race race);
EXPORT_SYMBOL_GPL(tutex_race_hook);
