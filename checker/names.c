// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Addresses and values as the source would write them: "state", "B's node.next", "CONTENDED". */
#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "check.h"

/* A named piece of memory, and an offset into it. */
struct part {
	char *name;
	bool typed;
	Dwarf_Die type;
	uint64_t offset;
};

static uint64_t size_of(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

static uint64_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static bool fits(struct part *part, uint64_t size)
{
	return !part->offset && size_of(&part->type) == size;
}

static struct part narrow(struct part part, uint64_t size);

/* Of a union's members, the first that the access fits exactly. */
static struct part narrow_to_member(struct part whole, uint64_t size)
{
	struct part best = whole;
	bool have = false;
	Dwarf_Die member;

	for (int end = dwarf_child(&whole.type, &member); !end;
	     end = dwarf_siblingof(&member, &member)) {
		const char *name = dwarf_diename(&member);
		struct part part = whole;

		part.offset -= number_of(&member, DW_AT_data_member_location);
		if (dwarf_tag(&member) != DW_TAG_member || !symbols_type(&member, &part.type) ||
		    part.offset >= size_of(&part.type) || part.offset + size > size_of(&part.type))
			continue;

		/* atomic_flag's one field is of no interest. */
		if (name && *name != '_')
			part.name = text("%s%s%s", whole.name, *whole.name ? "." : "", name);
		part = narrow(part, size);
		if (fits(&part, size))
			return part;
		if (!have)
			best = part;
		have = true;
	}
	return best;
}

/* The innermost part that holds @size bytes. For a @size of 0, the first that starts there. */
static struct part narrow(struct part part, uint64_t size)
{
	int tag = part.typed ? dwarf_tag(&part.type) : 0;
	Dwarf_Die element;
	uint64_t stride;

	if (!tag || (!size && !part.offset && *part.name && tag != DW_TAG_array_type))
		return part;
	if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
		return narrow_to_member(part, size);
	if (tag != DW_TAG_array_type || !symbols_type(&part.type, &element))
		return part;
	stride = size_of(&element);
	if (!stride)
		return part;

	part.name = text("%s[%" PRIu64 "]", part.name, part.offset / stride);
	part.offset %= stride;
	part.type = element;
	return narrow(part, size);
}

static bool within(const struct region *region, uint64_t address)
{
	return address - region->start < region->size;
}

static bool on_a_stack(uint64_t address)
{
	for (unsigned int i = 0; i < THREADS_MAX; i++)
		if (within(&found->stacks[i], address))
			return true;
	return false;
}

static bool find_variable(uint64_t address, bool thread_local, struct part *part)
{
	Dwarf_Die variable;

	if (!symbols_variable(address, thread_local, &variable, &part->offset))
		return false;
	part->name = text("%s", dwarf_diename(&variable) ?: "");
	part->typed = symbols_type(&variable, &part->type);
	return true;
}

static struct part whole_at(uint64_t address);

/* A local variable is named after the type of the first stored pointer to it. */
static struct part local_at(unsigned int thread, uint64_t address)
{
	const struct region *stack = &found->stacks[thread];

	for (const struct event *event = found->events; event < found->events + found->length;
	     event++) {
		struct part pointer, part = { .typed = true, .offset = address - event->after };

		if (event->kind > EVENT_UPDATE || event->size != sizeof(void *) ||
		    !within(stack, event->after) || on_a_stack(event->address))
			continue;
		pointer = narrow(whole_at(event->address), event->size);
		if (!pointer.typed || dwarf_tag(&pointer.type) != DW_TAG_pointer_type ||
		    !symbols_type(&pointer.type, &part.type) || part.offset >= size_of(&part.type))
			continue;
		part.name = text("%c's %s", thread_name(thread),
				 dwarf_diename(&part.type) ?: "local");
		return part;
	}
	return (struct part){ .name = text("%c's stack[-%" PRIu64 "]", thread_name(thread),
					   stack->start + stack->size - address) };
}

/* The variable or block that holds @address. It has no name if there is none. */
static struct part whole_at(uint64_t address)
{
	struct part part = { 0 };

	for (unsigned int i = 0; i < THREADS_MAX; i++) {
		const struct region *locals = &found->locals[i];

		if (within(&found->stacks[i], address))
			return local_at(i, address);
		if (within(locals, address) &&
		    find_variable(address - locals->start, true, &part)) {
			part.name = text("%c's %s", thread_name(i), part.name);
			return part;
		}
	}

	for (unsigned int i = 0; i < BLOCKS_MAX; i++) {
		if (!within(&found->blocks[i], address))
			continue;
		part.typed = symbols_structure(found->blocks[i].size, &part.type);
		part.name = text("%s#%u",
				 (part.typed ? dwarf_diename(&part.type) : NULL) ?: "block", i + 1);
		part.offset = address - found->blocks[i].start;
		return part;
	}

	if (find_variable(address, false, &part) && !strcmp(part.name, "__check_padded")) {
		if (!within(&found->lock, address))
			return (struct part){ 0 };
		/* Name it relative to the lock, without the padding that subject.h adds. */
		part.offset = found->lock.start - (address - part.offset);
		part = narrow(part, 0);
		part.name = "";
		part.offset = address - found->lock.start;
	}
	return part;
}

static char *name_of_part(struct part part)
{
	const char *name = *part.name ? part.name : "the lock";

	return part.offset ? text("%s+%" PRIu64, name, part.offset) : text("%s", name);
}

bool has_name(uint64_t address)
{
	return whole_at(address).name;
}

char *name_of_word(uint64_t address, unsigned int size)
{
	struct part part = whole_at(address);

	if (!part.name)
		return address ? "some memory" : "NULL";
	return name_of_part(narrow(part, size));
}

static const char *enumerator(Dwarf_Die *type, uint64_t value)
{
	Dwarf_Die each;

	for (int end = dwarf_child(type, &each); !end; end = dwarf_siblingof(&each, &each))
		if ((uint32_t)number_of(&each, DW_AT_const_value) == (uint32_t)value)
			return dwarf_diename(&each);
	return NULL;
}

/* Format @value by the type of the word that @event accesses. */
char *name_of_value(const struct event *event, uint64_t value)
{
	unsigned int spare = 64 - 8 * (event->size ?: 8);
	struct part part = whole_at(event->address);
	int64_t extended = (int64_t)(value << spare) >> spare;
	int tag;

	value = value << spare >> spare;
	if (part.name)
		part = narrow(part, event->size);
	tag = part.typed ? dwarf_tag(&part.type) : 0;

	if (!spare && has_name(value))
		return text("&%s", name_of_word(value, 0));
	if (tag == DW_TAG_pointer_type)
		return value ? "a wild pointer" : "NULL";
	if (tag == DW_TAG_enumeration_type && enumerator(&part.type, value))
		return text("%s", enumerator(&part.type, value));
	if (tag == DW_TAG_base_type && extended < 0 &&
	    number_of(&part.type, DW_AT_encoding) == DW_ATE_signed)
		return text("%" PRId64, extended);
	return value < 256 ? text("%" PRIu64, value) : text("%#" PRIx64, value);
}

/* "A", "A and B", "A, B and C" */
char *text_of_threads(unsigned int set)
{
	char *names = "";

	for (unsigned int thread = 0; thread < THREADS_MAX; thread++) {
		const char *joint = set >> (thread + 1) ? ", " : " and ";

		if (set >> thread & 1)
			names = text("%s%s%c", names, *names ? joint : "", thread_name(thread));
	}
	return *names ? names : "nobody";
}
