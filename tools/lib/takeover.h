/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Having our table serve the futex calls of the whole guest. See docs/takeover.md. */
#ifndef TOOLS_LIB_TAKEOVER_H
#define TOOLS_LIB_TAKEOVER_H

#include <stdbool.h>

/*
 * Turn the takeover on, loading its module if need be. It stays on until takeover_end(), or until
 * this process ends or calls exec. On failure, *@why_not is a one-line reason. Outside a guest of
 * scripts/vm this always fails, and loads nothing.
 */
bool takeover_begin(const char **why_not);

/* Undo takeover_begin(). The takeover stays on if somebody else wants it too. */
void takeover_end(void);

#endif /* TOOLS_LIB_TAKEOVER_H */
