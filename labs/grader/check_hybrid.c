// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "../../userlib/hybrid.c"

#define KIND hybrid
#include "lock.h"
