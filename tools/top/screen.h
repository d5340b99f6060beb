/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_TOP_SCREEN_H
#define TOOLS_TOP_SCREEN_H

#include "sample.h"

/* Take the terminal over until the user quits, renewing @sample every @delay seconds. */
void screen_run(struct sample *sample, double delay);

#endif /* TOOLS_TOP_SCREEN_H */
