/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef SELFTESTS_TOOLS_SHELL_H
#define SELFTESTS_TOOLS_SHELL_H

#include <jansson.h>
#include <string.h>

struct outcome {
	int status;
	char out[16384];
	char err[4096];
};

/* Run a command line to its end. The next call overwrites the result. */
const struct outcome *shell(const char *line);

#define EXPECT_IN(text, part) \
	({ EXPECT_NE(NULL, strstr(text, part)) TH_LOG("'%s' is not in: %s", part, text); })

#endif /* SELFTESTS_TOOLS_SHELL_H */
