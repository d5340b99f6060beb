// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

int main(void)
{
	return puts("ran") < 0;
}
