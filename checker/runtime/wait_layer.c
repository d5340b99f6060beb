// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The library's wait layer and the fibers' routing, with every step visible to
 * the search. Only a file that sets the scheduler hook links this. Without a
 * scheduler the layer has no race, and its steps would only slow the search.
 */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../userlib/fiber/routing.c"
#include "../../userlib/wait/wait.c"
/* NOLINTEND(bugprone-suspicious-include) */
