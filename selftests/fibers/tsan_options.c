// SPDX-License-Identifier: GPL-2.0-only OR MIT

const char *__tsan_default_options(void);

/* ThreadSanitizer would sleep a second at the end of each test that leaves its workers running. */
const char *__tsan_default_options(void)
{
	return "atexit_sleep_ms=0";
}
