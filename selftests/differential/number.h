/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SELFTESTS_NUMBER_H
#define TUTEX_SELFTESTS_NUMBER_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* For options. False unless all of @text is a whole number. */
static inline bool parse_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

#endif /* TUTEX_SELFTESTS_NUMBER_H */
