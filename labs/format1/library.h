/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* In place of the internal headers of format 1, which a student could include in any file. */
#include <tutex/calls.h>

#include "../backend/clock.h"
#include "../backend/process.h"
#include "../locks/backoff.h"
#include "../wait/wait.h"
