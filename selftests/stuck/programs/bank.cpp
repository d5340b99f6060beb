// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Three threads deadlock on std::mutex. One of the mutexes is on the heap.
#include <array>
#include <atomic>
#include <mutex>
#include <sys/prctl.h>
#include <thread>

struct Account {
	long balance = 0;
	std::mutex mutex;

	void pay(Account &other);
};

static std::array<Account, 2> accounts;
static std::atomic<int> holders;

void Account::pay(Account &other)
{
	std::lock_guard<std::mutex> mine(mutex);

	for (holders++; holders < 3;)
		std::this_thread::yield();

	std::lock_guard<std::mutex> theirs(other.mutex);

	other.balance += balance;
}

int main()
{
	Account *guest = new Account;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	std::thread first([] { accounts[0].pay(accounts[1]); });
	std::thread second([=] { accounts[1].pay(*guest); });
	std::thread third([=] { guest->pay(accounts[0]); });

	first.join();
}
