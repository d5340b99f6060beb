// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loads the takeover once, and runs the tests of calls.c and switching.c. */
#include "behaviour.h"

#define SECONDS_PER_TEST 100

long wait_on(void *word)
{
	return raw_futex(word, FUTEX_WAIT_PRIVATE, 0, 0, NULL, 0);
}

long wake(const void *word, int count)
{
	return raw_futex(word, FUTEX_WAKE_PRIVATE, count, 0, NULL, 0);
}

/* Moving the waiters to their own word counts them, and changes nothing. */
long waiters(const void *word)
{
	return raw_futex(word, FUTEX_REQUEUE_PRIVATE, 0, INT_MAX, word, 0);
}

void start_waiter(struct call *call, long (*function)(void *), void *word)
{
	long before = waiters(word);

	call_start(call, function, word);
	must(eventually(waiters(word) == before + 1));
}

static long run_test(void *test)
{
	alarm(SECONDS_PER_TEST);
	((const struct test *)test)->run();
	return 0;
}

static void run_tests(const struct test *tests)
{
	for (const struct test *test = tests; test->name; test++) {
		int status = child_finish(child_start(run_test, (void *)test));

		if (status == KSFT_SKIP)
			ksft_test_result_skip("%s: this kernel lacks that call\n", test->name);
		else
			ksft_test_result(!status, "%s\n", test->name);
		takeover_switch(false);
	}
}

static unsigned int count_tests(const struct test *tests)
{
	unsigned int count = 0;

	while (tests[count].name)
		count++;
	return count;
}

int main(void)
{
	ksft_print_header();
	if (!takeover_load(""))
		ksft_exit_skip("the takeover does not support this kernel\n");

	ksft_set_plan(count_tests(call_tests) + count_tests(switching_tests));
	run_tests(call_tests);
	run_tests(switching_tests);
	takeover_unload();
	ksft_finished();
}
