// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "no_fibers.h"

#include "../../userlib/futex.c"

#define KIND futex
#include "lock.h"
