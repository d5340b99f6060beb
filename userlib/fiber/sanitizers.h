/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sanitizers' entry points. They are weak, so each is NULL unless the program brings it. */
#ifndef TUTEX_FIBER_SANITIZERS_H
#define TUTEX_FIBER_SANITIZERS_H

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>

#pragma weak __asan_unpoison_memory_region
#pragma weak __sanitizer_finish_switch_fiber
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __tsan_acquire
#pragma weak __tsan_create_fiber
#pragma weak __tsan_destroy_fiber
#pragma weak __tsan_get_current_fiber
#pragma weak __tsan_release
#pragma weak __tsan_switch_to_fiber

#define if_linked(function, ...)               \
	do {                                   \
		if (tutex_unlikely(function))  \
			function(__VA_ARGS__); \
	} while (0)

#endif /* TUTEX_FIBER_SANITIZERS_H */
