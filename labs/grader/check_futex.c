// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "../../userlib/futex.c"

#define KIND futex
#include "lock.h"
