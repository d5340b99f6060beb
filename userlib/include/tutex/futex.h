/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#include "hook.h" /* which wraps locks/futex.h: read that one */
