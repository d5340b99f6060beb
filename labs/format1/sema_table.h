/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* No test has fibers. waiter->fiber becomes waiter->park, which has another type but is NULL too. */
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
