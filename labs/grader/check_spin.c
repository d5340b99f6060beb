// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "no_fibers.h"

#include "../../userlib/spin.c"

#define KIND spin
#include "lock.h"
