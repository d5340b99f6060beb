/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The keywords of C23, for compilers that are older than it. */
#ifndef CHECK_C23_H
#define CHECK_C23_H

#if defined(__clang__) ? __clang_major__ < 16 : __GNUC__ < 13
#include <stdalign.h>
#include <stdbool.h>

#define nullptr ((void *)0)
#define static_assert _Static_assert
#define thread_local _Thread_local
#endif

#if defined(__clang__) ? __clang_major__ < 19 : __GNUC__ < 13
#define auto __auto_type
#define constexpr const
#define typeof_unqual(x) __typeof__(((void)0, *(__typeof__(x) *)0))
#endif

#endif /* CHECK_C23_H */
