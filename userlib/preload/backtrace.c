// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * backtrace(), for this library alone. glibc's uses the program's unwinder,
 * which takes a pthread mutex once a JIT has registered code with it. An
 * observer that was told of that very mutex would then wait for itself. So we
 * link a copy of the unwinder that nobody else can reach.
 */
#include <unwind.h>

struct frames {
	void **addresses;
	int count, room;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct frames *frames = argument;
	void *address = (void *)_Unwind_GetIP(context);

	if (!address || frames->count == frames->room)
		return _URC_END_OF_STACK;
	frames->addresses[frames->count++] = address;
	return _URC_NO_REASON;
}

__attribute__((visibility("hidden"))) int backtrace(void **addresses, int room);

int backtrace(void **addresses, int room)
{
	struct frames frames = { addresses, 0, room };

	_Unwind_Backtrace(add_frame, &frames);
	return frames.count;
}
