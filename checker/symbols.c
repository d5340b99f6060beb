// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lookups in the explorer's DWARF data. Only code that may appear in a counterexample has any. */
#include <dwarf.h>

#include "../tools/lib/symtab.h"
#include "check.h"

static struct symtab *symtab;

static Dwarf_Die *next_unit(Dwarf_Die *unit)
{
	return symtab_next_unit(symtab, unit);
}

void symbols_open(const char *program)
{
	symtab = symtab_new();
	symtab_add(symtab, program, 0);
}

static struct place place_of(struct source_line source)
{
	struct place place = { .file = source.file, .line = source.number };
	Dwarf_Attribute folder;

	/* The file under test is linked first. */
	place.library = source.unit != next_unit(NULL) ||
			strstr(place.file, "/tutex/check/include/");
	if (*place.file != '/' && dwarf_attr(source.unit, DW_AT_comp_dir, &folder))
		place.file = text("%s/%s", dwarf_formstring(&folder), place.file);
	return place;
}

/* The innermost call that has a line. */
struct place symbols_place(const uint64_t frames[FRAMES_MAX])
{
	for (int i = 0; i < FRAMES_MAX && frames[i]; i++) {
		struct source_line source = symtab_line(symtab, frames[i] - 1);

		if (source.file && source.number)
			return place_of(source);
	}
	return (struct place){ 0 };
}

/* The type of @die, without its typedefs and qualifiers. */
bool symbols_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
	       !dwarf_peel_type(type, type);
}

struct query {
	uint64_t number; /* an address, or a size */
	bool thread_local;
	uint64_t offset;
	unsigned int matches;
	Dwarf_Die first;
};

static void search_under(Dwarf_Die *parent, bool (*matches)(Dwarf_Die *die, struct query *query),
			 struct query *query)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (matches(&die, query) && !query->matches++)
			query->first = die;
		search_under(&die, matches, query);
	}
}

static bool holds_address(Dwarf_Die *die, struct query *query)
{
	Dwarf_Attribute location;
	Dwarf_Word size;
	Dwarf_Die type;
	size_t length;
	Dwarf_Op *ops;

	if (dwarf_tag(die) != DW_TAG_variable || !dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &length) || !symbols_type(die, &type) ||
	    dwarf_aggregate_size(&type, &size))
		return false;

	if (query->thread_local ? length != 2 || (ops[1].atom != DW_OP_GNU_push_tls_address &&
						  ops[1].atom != DW_OP_form_tls_address) :
				  length != 1 || ops[0].atom != DW_OP_addr)
		return false;
	if (query->number - ops[0].number >= size)
		return false;

	query->offset = query->number - ops[0].number;
	return true;
}

/* A thread-local variable's @address counts from the start of the thread's block. */
bool symbols_variable(uint64_t address, bool thread_local, Dwarf_Die *variable, uint64_t *offset)
{
	struct query query = { .number = address, .thread_local = thread_local };

	for (Dwarf_Die *unit = next_unit(NULL); unit; unit = next_unit(unit))
		search_under(unit, holds_address, &query);
	*variable = query.first;
	*offset = query.offset;
	return query.matches;
}

/* Is @die a pointer to a structure of the size that @query asks for? */
static bool points_at_size(Dwarf_Die *die, struct query *query)
{
	Dwarf_Die target, known;

	return dwarf_tag(die) == DW_TAG_pointer_type && symbols_type(die, &target) &&
	       dwarf_tag(&target) == DW_TAG_structure_type &&
	       (uint64_t)dwarf_bytesize(&target) == query->number &&
	       strcmp(dwarf_diename(&target) ?: "", "lock") != 0 &&
	       strcmp(dwarf_diename(&target) ?: "", "timespec") != 0 &&
	       !(query->matches && symbols_type(&query->first, &known) &&
		 known.addr == target.addr);
}

/* Guess the type of a heap block: the only structure of that size, in the first file with one. */
bool symbols_structure(uint64_t size, Dwarf_Die *structure)
{
	struct query query = { .number = size };

	for (Dwarf_Die *unit = next_unit(NULL); unit && !query.matches; unit = next_unit(unit))
		search_under(unit, points_at_size, &query);
	return query.matches == 1 && symbols_type(&query.first, structure);
}
