// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The command line: help, and a clear refusal of each kind of mistake. */
#include "kselftest_harness.h"
#include "shell.h"

TEST(help_lists_the_commands)
{
	const struct outcome *run = shell("tutex --help");

	EXPECT_EQ(0, run->status);
	EXPECT_IN(run->out, "\n  ladder ");
	EXPECT_IN(run->out, "\n  stats ");
}

TEST(version)
{
	const struct outcome *run =
		shell("tutex --version | grep -Ex 'tutex [0-9]+(\\.[0-9]+){2}'");

	EXPECT_EQ(0, run->status);
}

TEST(a_command_has_its_own_help)
{
	const struct outcome *run = shell("tutex ladder --help");

	EXPECT_EQ(0, run->status);
	EXPECT_IN(run->out, "Usage: tutex ladder");
	EXPECT_IN(run->out, "from 2 to 64");
}

TEST(mistakes_are_named)
{
	static const struct {
		const char *line;
		int status;
		const char *message;
	} mistakes[] = {
		{ "tutex", 2, "Usage: tutex" },
		{ "tutex climb", 2, "no command 'climb'" },
		{ "tutex --json", 2, "unrecognized option '--json'" },
		{ "tutex ladder --fast", 2, "tutex ladder: unrecognized option '--fast'" },
		{ "tutex ladder spin", 2, "Too many arguments" },
		{ "tutex stats waits", 2, "Too many arguments" },
		{ "tutex ladder --threads", 2, "requires an argument" },
		{ "tutex ladder --threads=", 2, "from 2 to 64, not ''" },
		{ "tutex ladder --threads 1", 2, "from 2 to 64, not '1'" },
		{ "tutex ladder --threads 65", 2, "not '65'" },
		{ "tutex ladder --threads -4", 2, "not '-4'" },
		{ "tutex ladder --threads 4x", 2, "not '4x'" },
		{ "tutex ladder --threads 18446744073709551620", 2, "from 2 to 64" },
		{ "TUTEX_BACKEND=other tutex ladder", 1, "TUTEX_BACKEND must be" },
		{ "TUTEX_BACKEND=linux tutex stats", 1, "the module" },
		{ "tutex --help >/dev/full", 1, "cannot write the output" },
	};

	setenv("LC_ALL", "C", 1);
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		const struct outcome *run = shell(mistakes[i].line);

		EXPECT_EQ(mistakes[i].status, run->status) TH_LOG("%s", mistakes[i].line);
		EXPECT_STREQ("", run->out);
		EXPECT_IN(run->err, mistakes[i].message);
	}
}

TEST_HARNESS_MAIN
