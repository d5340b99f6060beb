/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#define is_waiting(waiter) ((waiter)->sleeper && tutex_sleeper_waiting((waiter)->sleeper))
