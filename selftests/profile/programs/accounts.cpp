// SPDX-License-Identifier: GPL-2.0-only OR MIT
// A std::mutex is never initialised or destroyed by a call, and std::scoped_lock uses trylocks.
#include <memory>
#include <mutex>

namespace bank
{
std::mutex ledger, audit;

__attribute__((noinline)) void nest(std::mutex &outer, std::mutex &inner)
{
	std::lock_guard<std::mutex> first(outer), second(inner);
}
} // namespace bank

int main(int argc, char **)
{
	for (int i = 0; i < 100; i++) {
		auto account = std::make_unique<std::mutex>();

		if (i % 2)
			bank::nest(bank::ledger, *account);
		else
			bank::nest(*account, bank::ledger);
	}

	bank::nest(bank::ledger, bank::audit);
	if (argc > 1)
		bank::nest(bank::audit, bank::ledger);
	else
		std::scoped_lock both(bank::audit, bank::ledger);
}
