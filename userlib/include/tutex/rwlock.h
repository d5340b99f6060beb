/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#include "hook.h" /* which wraps locks/rwlock.h: read that one */
