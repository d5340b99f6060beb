// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Here the declarations in trace.h become code. */
#define CREATE_TRACE_POINTS
#include "trace.h"
