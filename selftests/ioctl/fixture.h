/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Every case runs in a process of its own, and must leave both tables empty. */
#ifndef TUTEX_SELFTESTS_FIXTURE_H
#define TUTEX_SELFTESTS_FIXTURE_H

#include "kselftest_harness.h"
#include "setup.h"

FIXTURE(tutex)
{
	char unused;
};

FIXTURE_SETUP(tutex)
{
	device = open_device();
}

FIXTURE_TEARDOWN(tutex)
{
	EXPECT_TRUE(closing_empties_tables());
}

#endif /* TUTEX_SELFTESTS_FIXTURE_H */
