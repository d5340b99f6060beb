// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <string.h>

#include "event_text.h"

#define WHOLE_DIGITS_MAX 12

/* The value of a member, as offsets into the text. */
struct value {
	size_t start, end;
};

/* Digits, and up to three more after a point. Otherwise -1. */
static long long nanoseconds_in(const char *at, const char *end)
{
	const char *start = at += strspn(at, " ");
	long long ns = 0;

	while (isdigit(*at) && at - start < WHOLE_DIGITS_MAX)
		ns = 10 * ns + *at++ - '0';
	if (at == start || (*start == '0' && at > start + 1))
		return -1;
	if (at[0] == '.' && isdigit(at[1]))
		at++;
	else if (at != end)
		return -1;
	for (int place = 0; place < 3; place++)
		ns = 10 * ns + (isdigit(*at) ? *at++ - '0' : 0);
	return at == end ? ns : -1;
}

static bool is_plain_string(const char *at, const char *end)
{
	if (*at++ != '"')
		return false;
	while (isalnum(*at))
		at++;
	return *at == '"' && at + 1 == end;
}

static void copy_to_rest(struct event_text *event, size_t start, size_t end)
{
	memcpy(event->rest.at + event->rest.count, event->whole.at + start, end - start);
	event->rest.count += end - start;
}

static void take_apart(struct event_text *event, struct value time, struct value arrow)
{
	const char *text = event->whole.at;
	struct value first = arrow.start < time.start ? arrow : time;
	struct value second = arrow.start < time.start ? time : arrow;

	event->ns = time.start ? nanoseconds_in(text + time.start, text + time.end) : -1;
	event->arrow = NULL;
	if (arrow.start) {
		event->arrow = text + arrow.start + strspn(text + arrow.start, " ");
		event->arrow_length = text + arrow.end - event->arrow;
		if (!is_plain_string(event->arrow, text + arrow.end))
			event->ns = -1;
	}

	if (event->rest.room < event->whole.room) {
		event->rest.room = event->whole.room;
		event->rest.at = need_memory(realloc(event->rest.at, event->rest.room));
	}
	event->rest.count = 0;
	copy_to_rest(event, 0, first.start);
	copy_to_rest(event, first.end, second.start);
	copy_to_rest(event, second.end, event->whole.count);
}

static inline int next_byte(struct event_text *event, FILE *file)
{
	int byte = getc_unlocked(file);

	ARRAY_PUSH(&event->whole, (char)byte);
	return byte;
}

static void read_string(struct event_text *event, FILE *file)
{
	for (int byte; (byte = next_byte(event, file)) != '"' && byte != EOF;) {
		if (byte == '\\')
			next_byte(event, file);
	}
}

static inline bool ends_with(const struct event_text *event, const char *end)
{
	size_t length = strlen(end), count = event->whole.count;

	return count > length && !memcmp(event->whole.at + count - length, end, length) &&
	       event->whole.at[count - length - 1] != '\\';
}

bool event_text_read(struct event_text *event, FILE *file)
{
	struct value time = { 0 }, arrow = { 0 }, *open = NULL;
	size_t depth = 0;

	event->whole.count = 0;
	do {
		int byte = next_byte(event, file);

		if (byte == EOF)
			return false;
		if (open && depth == 1 && (byte == ',' || byte == '}' || byte == ']')) {
			open->end = event->whole.count - 1;
			open = NULL;
		}

		if (byte == '"') {
			read_string(event, file);
		} else if (byte == ':' && depth == 1 && !open) {
			if (ends_with(event, "\"ts\":"))
				open = &time;
			else if (ends_with(event, "\"bind_id\":"))
				open = &arrow;
			if (open)
				open->start = event->whole.count;
		}
		depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
	} while (depth);

	ARRAY_PUSH(&event->whole, '\0');
	event->whole.count--;
	take_apart(event, time, arrow);
	return true;
}
