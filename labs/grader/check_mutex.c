// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "../../userlib/locks/mutex.c"

#define KIND mutex
#include "lock.h"
