// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * C11's memory model, with vector clocks. A thread "knows" an access if that access happens before
 * the thread's next step.
 *
 * Memory itself always holds the newest values. Each write is logged with the bytes that it
 * replaced. A load that does not know the write may return those bytes: a stale read. A store that
 * does not know it may take effect before it, and so be overwritten. Two accesses race if neither
 * happens before the other, one writes, and one is not atomic.
 *
 * Writes and accesses are ranges of bytes, so a word and its halves can be mixed.
 */
#include "runtime.h"

#define WRITES_MAX 1024
#define ACCESSES_MAX 4096
#define MISSED_MAX 7 /* writes that one load can miss */
#define NEVER INT32_MAX

/* For each thread, how many of its accesses are known. */
typedef int32_t vector_clock __attribute__((vector_size(THREADS_MAX * sizeof(int32_t))));

static struct view {
	vector_clock known;
	vector_clock fenced; /* at the last release fence: what a relaxed write releases */
	vector_clock acquirable; /* from relaxed reads: what an acquire fence would add */
} views[THREADS_MAX];

static vector_clock seq_cst_clock; /* passed from each seq_cst fence to the next */

static struct write {
	vector_clock released;
	vector_clock seen; /* when each thread first wrote or read it */
	const char *address;
	uint64_t replaced;
	uint8_t size, order;
	bool update; /* it read the write before it, so none can come between */
	uint8_t ordered; /* the threads whose next seq_cst load must come after it */
	int event;
} writes[WRITES_MAX];

static struct access {
	const char *address;
	uint32_t size;
	int32_t time;
	uint8_t thread;
	bool writes, atomic;
	int event;
} accesses[ACCESSES_MAX];

static unsigned int write_count, access_count;
static struct table plain_words; /* ever accessed without an atomic, in any execution */
static const char data; /* represents the data that the lock protects */

static void join(vector_clock *into, vector_clock from)
{
	vector_clock more = from > *into;

	*into = (from & more) | (*into & ~more);
}

static bool knows_write(vector_clock known, const struct write *write)
{
	vector_clock reached = known >= write->seen;

	return reached[0] | reached[1] | reached[2] | reached[3];
}

static bool knows_access(vector_clock known, const struct access *access)
{
	return known[access->thread] >= access->time;
}

static bool acquires(int order)
{
	return order >= __ATOMIC_CONSUME && order <= __ATOMIC_SEQ_CST && order != __ATOMIC_RELEASE;
}

static bool releases(int order)
{
	return order >= __ATOMIC_RELEASE && order <= __ATOMIC_SEQ_CST;
}

static int32_t tick(void)
{
	return ++views[self->id].known[self->id];
}

static void mark_seen(struct write *write)
{
	if (write->seen[self->id] == NEVER)
		write->seen[self->id] = tick();
}

/*
 * The seq_cst operations have one total order. It is the order of execution, except that a load
 * may take any place after the last write that is marked here for its thread. So a load can
 * overtake a weaker store, as it does on x86.
 */
static void mark_ordered(const struct write *end)
{
	for (struct write *write = writes; run.left.stale_reads && write < end; write++)
		write->ordered |= BIT(self->id);
}

void order_reset(void)
{
	memset(views, 0, sizeof(views));
	seq_cst_clock = (vector_clock){ 0 };
	write_count = 0;
	access_count = 0;
}

/* Reads and writes */

/* Which of the @size bytes at @address does @write cover? One bit for each. */
static unsigned int bytes_of(const struct write *write, const char *address, size_t size)
{
	ptrdiff_t offset = write->address - address;
	unsigned int bytes = BIT(write->size) - 1;

	if (!overlap(write->address, write->size, address, size))
		return 0;
	return (offset < 0 ? bytes >> -offset : bytes << offset) & (BIT(size) - 1);
}

static bool may_miss(const struct write *write, int order)
{
	if (write->order == ORDER_PLAIN || knows_write(views[self->id].known, write))
		return false;
	return order != __ATOMIC_SEQ_CST || !(write->ordered & BIT(self->id)) ||
	       (write->order != __ATOMIC_SEQ_CST && !knows_write(seq_cst_clock, write));
}

/* The newest write to these bytes before @end, or NULL. Puts what it replaced in *@value. */
static struct write *undo_write(struct write *end, const char *address, size_t size,
				uint64_t *value)
{
	for (struct write *write = end; write-- > writes;) {
		unsigned int bytes = bytes_of(write, address, size);

		if (!bytes)
			continue;
		for (size_t i = 0; i < size; i++)
			if (bytes & BIT(i))
				((char *)value)[i] =
					((char *)&write->replaced)[address + i - write->address];
		return write;
	}
	return NULL;
}

static bool may_be_stale(void)
{
	return run.left.stale_reads && !self->spinning;
}

/*
 * How many of the newest writes does a load miss? A compare-and-swap is a load
 * only if it fails, so it may find any stale value but its *@expected.
 */
unsigned int order_choose_missed(const void *address, size_t size, int order,
				 const uint64_t *expected)
{
	struct write *write = writes + write_count;
	uint64_t value = peek(address, size);
	unsigned int options = BIT(0);

	for (unsigned int missed = 1; may_be_stale() && missed <= MISSED_MAX; missed++) {
		write = undo_write(write, address, size, &value);
		if (!write || !may_miss(write, order))
			break;
		if (!expected || value != *expected)
			options |= BIT(missed);
	}
	return options == BIT(0) ? 0 : choose(options, 0);
}

/* Read from the newest writes before @horizon. Returns what they released. */
static vector_clock read_from(struct write *horizon, const char *address, size_t size, int *source)
{
	unsigned int wanted = BIT(size) - 1;
	vector_clock released = { 0 };

	*source = NO_EVENT;
	for (struct write *write = horizon; wanted && write-- > writes;) {
		unsigned int bytes = bytes_of(write, address, size);

		if (!(bytes & wanted))
			continue;
		if (*source == NO_EVENT)
			*source = write->event;
		wanted &= ~bytes;
		mark_ordered(write + 1);
		mark_seen(write);
		join(&released, write->released);
	}
	return released;
}

/* Returns the value from before the @missed newest writes. */
uint64_t order_read(const void *address, size_t size, int order, unsigned int missed,
		    struct event *event)
{
	struct write *horizon = writes + write_count;
	struct view *view = &views[self->id];
	uint64_t value = peek(address, size);

	for (unsigned int i = 0; i < missed; i++)
		horizon = undo_write(horizon, address, size, &value);

	join(acquires(order) ? &view->known : &view->acquirable,
	     read_from(horizon, address, size, &event->source));
	event->before = value;

	if (missed) {
		event->after = peek(address, size);
		run.left.stale_reads--;
		self->loop.length = 0;
		event->kind = EVENT_STALE_READ;
		event->source = horizon->event;
	}
	return value;
}

static bool known_to_all(const struct write *write)
{
	for_each_thread(thread)
		if (thread->status != FINISHED && !knows_write(views[thread->id].known, write))
			return false;
	return true;
}

/* Drop the writes to these bytes that no load can see any more. */
static void drop_hidden(const char *address, size_t size)
{
	unsigned int newer = 0, kept = write_count;
	bool hidden = false;

	for (unsigned int i = write_count; i--;) {
		const struct write *write = &writes[i];

		if (write->address >= address && write->address + write->size <= address + size) {
			if (hidden)
				continue;
			hidden = write->size == size &&
				 (!run.left.stale_reads || ++newer > MISSED_MAX ||
				  known_to_all(write));
		}
		if (--kept != i)
			writes[kept] = *write;
	}
	write_count -= kept;
	if (kept)
		memmove(writes, writes + kept, write_count * sizeof(*writes));
}

/* Call before the bytes change. An @update continues the release sequence that it read from. */
void order_write(const void *address, size_t size, int order, bool update, struct event *event)
{
	const struct view *view = &views[self->id];
	struct write write = {
		.seen = { NEVER, NEVER, NEVER, NEVER },
		.address = address,
		.replaced = peek(address, size),
		.size = size,
		.order = order,
		.update = update,
		.event = event_number(event),
	};
	int source;

	if (update)
		write.released = read_from(writes + write_count, address, size, &source);
	mark_seen(&write);
	join(&write.released, releases(order) ? view->known : view->fenced);

	if (write_count == WRITES_MAX)
		give_up("it writes to too many words");
	writes[write_count++] = write;
	if (order == __ATOMIC_SEQ_CST)
		mark_ordered(writes + write_count);
	drop_hidden(address, size);
}

/*
 * Call once a write has changed the bytes. True if it is to take effect before
 * the write that it replaced, whose value the caller must then put back.
 */
bool order_choose_overwritten(const void *address, size_t size, struct event *event)
{
	struct write *mine = &writes[write_count - 1], *conflict, last;
	uint64_t value = peek(address, size), ignored;

	if (!may_be_stale() || mine->update || mine->order == __ATOMIC_SEQ_CST ||
	    mine->order == ORDER_PLAIN || mine->replaced == value)
		return false;
	conflict = undo_write(mine, address, size, &ignored);
	if (!conflict || conflict->address != address || conflict->size != size ||
	    conflict->update || !may_miss(conflict, mine->order) ||
	    !choose(BIT(false) | BIT(true), false))
		return false;

	run.left.stale_reads--;
	event->kind = EVENT_OVERWRITTEN;
	event->source = conflict->event;

	last = *conflict;
	mine->replaced = last.replaced;
	last.replaced = value;
	memmove(conflict, conflict + 1, (mine - conflict) * sizeof(*conflict));
	*mine = last;
	return true;
}

void order_fence(int order)
{
	struct view *view = &views[self->id];

	if (acquires(order))
		join(&view->known, view->acquirable);
	if (order == __ATOMIC_SEQ_CST) {
		for (struct write *write = writes; write < writes + write_count; write++)
			if (write->order == __ATOMIC_SEQ_CST)
				mark_seen(write);
		mark_ordered(writes + write_count);
		join(&view->known, seq_cst_clock);
		seq_cst_clock = view->known;
	}
	if (releases(order))
		view->fenced = view->known;
}

/* Races */

static uint64_t word_key(const void *address)
{
	return mix(0, (uintptr_t)address / 8);
}

size_t order_plain_words(void)
{
	return plain_words.count;
}

static void note_race(const struct access *conflict)
{
	if (tracing)
		report->found.lacks_acquire = knows_access(views[self->id].acquirable, conflict);
	fail(conflict->address == &data ? FAULT_WEAK_ORDER : FAULT_DATA_RACE, conflict->event);
}

void order_check_race(const void *address, size_t size, bool is_write, bool atomic,
		      const struct event *event)
{
	const struct access mine = {
		address, size, tick(), self->id, is_write, atomic, event_number(event)
	};
	unsigned int kept = 0;

	if (run.ignore_minor)
		return;
	if (!atomic && (self->stack_escaped || !within(&stacks[self->id], address)))
		for (size_t offset = 0; offset < size; offset += 8)
			table_set_max(&plain_words, word_key(mine.address + offset), 0);

	for (unsigned int i = 0; i < access_count; i++) {
		const struct access *old = &accesses[i];

		if (overlap(old->address, old->size, address, size)) {
			if (!knows_access(views[self->id].known, old)) {
				if ((is_write || old->writes) && !(atomic && old->atomic))
					note_race(old);
			} else if (old->address == address && old->size <= size &&
				   is_write >= old->writes && atomic <= old->atomic) {
				continue; /* this access supersedes @old */
			}
		}
		if (kept++ != i)
			accesses[kept - 1] = *old;
	}

	if (kept == ACCESSES_MAX)
		give_up("it uses too many words");
	accesses[kept] = mine;
	access_count = kept + 1;
}

/* The critical section. */
void order_use_data(bool is_write, const struct event *event)
{
	order_check_race(&data, sizeof(data), is_write, false, event);
}

void order_forget(const char *start, const char *end)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < access_count; i++)
		if (accesses[i].address < start || accesses[i].address >= end)
			accesses[kept++] = accesses[i];
	access_count = kept;

	kept = 0;
	for (unsigned int i = 0; i < write_count; i++)
		if (writes[i].address < start || writes[i].address >= end)
			writes[kept++] = writes[i];
	write_count = kept;
}

/* Hashing. The times themselves do not matter: only who knows of what. */

static uint64_t write_names[WRITES_MAX];

/* Identify each write by its address, and by the number of later writes to it. */
static void name_writes(void)
{
	for (unsigned int i = 0; i < write_count; i++) {
		uint64_t later = 0;

		for (unsigned int j = i + 1; j < write_count; j++)
			later += overlap(writes[i].address, writes[i].size, writes[j].address,
					 writes[j].size);
		write_names[i] = mix((uintptr_t)writes[i].address, later << 4 | writes[i].size);
	}
}

/* A hash of the threads and writes that know @fact, or 0 if every thread does. */
static uint64_t known_by_hash(const struct write *fact)
{
	unsigned int set = knows_write(seq_cst_clock, fact);
	bool all = true;
	uint64_t hash;

	for_each_thread(thread) {
		const struct view *view = &views[thread->id];

		set <<= 2;
		if (thread->status == FINISHED)
			continue;
		if (knows_write(view->known, fact)) {
			set |= 2 | knows_write(view->fenced, fact);
		} else {
			set |= knows_write(view->acquirable, fact);
			all = false;
		}
	}
	if (all)
		return 0;

	hash = mix(0, set);
	for (unsigned int i = 0; i < write_count; i++)
		if (knows_write(writes[i].released, fact))
			hash += write_names[i];
	return hash;
}

/* Could a later access race with @access? */
static bool may_race(const struct access *access)
{
	if (access->atomic)
		return table_has(&plain_words, word_key(access->address));
	return threads[access->thread].stack_escaped ||
	       !within(&stacks[access->thread], access->address);
}

uint64_t order_hash(void)
{
	uint64_t hash = 0, known_by;

	name_writes();
	for (const struct access *access = accesses; access < accesses + access_count; access++) {
		struct write fact = { .seen = { NEVER, NEVER, NEVER, NEVER } };

		fact.seen[access->thread] = access->time;
		known_by = may_race(access) ? known_by_hash(&fact) : 0;
		if (known_by)
			hash += mix(known_by + (uintptr_t)access->address,
				    access->size << 2 | access->writes << 1 | access->atomic);
	}

	for (unsigned int i = 0; run.left.stale_reads && i < write_count; i++) {
		unsigned int marks = writes[i].update << 8 | writes[i].order << 4 |
				     writes[i].ordered;

		known_by = known_by_hash(&writes[i]);
		if (known_by)
			hash += mix(mix(known_by, write_names[i] + marks), writes[i].replaced);
	}
	return hash;
}
