// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "../../userlib/mutex.c"

#define KIND mutex
#include "lock.h"
