// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Threads that hash through C++20's ways of waiting. Takes the number of jobs.
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <queue>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

constexpr int workers = 4;
constexpr long no_more = -1;

static std::mutex mutex;
static std::condition_variable not_empty, not_full;
static std::queue<long> jobs;

static void put(long job)
{
	std::unique_lock lock(mutex);

	not_full.wait(lock, [] { return jobs.size() < 8; });
	jobs.push(job);
	not_empty.notify_one();
}

static long take()
{
	std::unique_lock lock(mutex);

	not_empty.wait(lock, [] { return !jobs.empty(); });
	long job = jobs.front();
	jobs.pop();
	not_full.notify_one();
	return job;
}

static uint64_t hash(uint64_t value)
{
	for (int i = 0; i < 2000; i++)
		value = (value ^ value >> 29 ^ i) * 0x9e3779b97f4a7c15;
	return value >> 32;
}

int main(int argc, char **argv)
{
	std::barrier start(workers);
	std::atomic<int> running = workers;
	std::shared_mutex total_mutex;
	uint64_t total = 0;
	std::vector<std::jthread> threads;

	for (int i = 0; i < workers; i++) {
		threads.emplace_back([&] {
			start.arrive_and_wait();
			for (long job = take(); job != no_more; job = take()) {
				uint64_t value = hash(job);
				std::unique_lock lock(total_mutex);

				total += value;
			}
			running--;
			running.notify_one();
		});
	}
	for (long job = 0, count = std::stol(argv[1]); job < count + workers; job++)
		put(job < count ? job : no_more);
	while (int seen = running)
		running.wait(seen);
	std::cout << total << '\n';
}
