// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "no_fibers.h"

#include "../../userlib/hybrid.c"

#define KIND hybrid
#include "lock.h"
