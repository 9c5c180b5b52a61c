#include "inspector/explain/disassembly.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "inspector/explain/capstone_library.h"

struct listing {
	const struct report_cpu *cpu;
	const struct logged_code *code;
	const struct capstone *capstone;
	csh handle;
	uint8_t bytes[LOGGED_CODE_MAX]; /* in Capstone's order */
	uint64_t origin;                /* what the first byte's offset is called */
	size_t certain;                 /* from here on, instructions are known to start right */
	cJSON *items;
};

/* Decoding from one start. */
struct way {
	size_t next;       /* where the first instruction ends; 0 if it is a dead end */
	unsigned oddities; /* how many on the way a compiler would seldom emit */
};

static void add_item(const struct listing *listing, size_t start, size_t end,
		     const cs_insn *instruction)
{
	const struct logged_code *code = listing->code;
	cJSON *item = json_append_object(listing->items);
	char bytes[3 * LOGGED_CODE_MAX] = "", text[sizeof(cs_insn)] = "";

	for (size_t i = start, length = 0; i < end; i++)
		length += (size_t)snprintf(bytes + length, sizeof bytes - length, "%s%02x",
					   i > start && i % code->unit == 0 ? " " : "",
					   code->bytes[i]);
	if (instruction)
		snprintf(text, sizeof text, "%s%s%s", instruction->mnemonic,
			 *instruction->op_str ? " " : "", instruction->op_str);
	json_add_int(item, "offset", (int64_t)(listing->origin + start));
	json_add_text(item, "bytes", bytes);
	json_add_text(item, "text", text);
	cJSON_AddBoolToObject(item, "trapping", start == code->trapping);
	if (instruction && start < listing->certain)
		cJSON_AddTrueToObject(item, "uncertain");
}

/* Words go one to an item; single bytes stay together. */
static void add_undecoded(const struct listing *listing, size_t start, size_t end)
{
	size_t step = listing->code->unit > 1 ? listing->code->unit : end - start;

	for (; start < end; start += step)
		add_item(listing, start, MIN(start + step, end), NULL);
}

static void add_decoded(const struct listing *listing, size_t start, size_t end)
{
	while (start < end) {
		cs_insn *run;
		size_t count =
			listing->capstone->disasm(listing->handle, listing->bytes + start,
						  end - start, listing->origin + start, 0, &run);
		size_t done = 0;

		/* For m68k, Capstone makes up the bytes of an instruction that is cut short. */
		for (; done < count && run[done].size <= end - start; start += run[done++].size)
			add_item(listing, start, start + run[done].size, &run[done]);
		if (count)
			listing->capstone->free(run, count);

		/* After bytes that make no sense, only a fixed length tells where to go on. */
		size_t next = listing->cpu->shortest == listing->cpu->longest
				      ? MIN(start + listing->cpu->shortest, end)
				      : end;
		add_undecoded(listing, start, next);
		start = next;
	}
}

static bool is_usual(const struct report_cpu *cpu, const cs_insn *instruction)
{
	const char *rest = cpu->usual ?: "";
	char stem[8];

	while (text_next_word(&rest, " ", stem, sizeof stem))
		if (text_starts_with(instruction->mnemonic, stem))
			return instruction->bytes[0]; /* 0 is the middle of a number */
	return !cpu->usual;
}

/* Fills ways[i] if decoding from i arrives at `goal`. */
static void find_ways(const struct listing *listing, size_t goal, struct way ways[LOGGED_CODE_MAX])
{
	memset(ways, 0, LOGGED_CODE_MAX * sizeof *ways);
	for (size_t at = goal; at >= listing->cpu->shortest;) {
		cs_insn *instruction;

		at -= listing->cpu->shortest;
		if (!listing->capstone->disasm(listing->handle, listing->bytes + at,
					       listing->code->size - at, 0, 1, &instruction))
			continue;

		size_t end = at + instruction->size;
		if (end == goal || (end < goal && ways[end].next))
			ways[at] = (struct way){ end, ways[end].oddities + !is_usual(listing->cpu,
										     instruction) };
		listing->capstone->free(instruction, 1);
	}
}

/*
 * The code may begin within an instruction. Returns the likeliest start that leads to the trapping
 * one, by way of the function's entry if that is in sight. Any start within one instruction's
 * length may be the true one, so only what follows the place where all their ways meet is certain.
 */
static size_t find_start(struct listing *listing, const struct code_place *place)
{
	unsigned passing[LOGGED_CODE_MAX] = { 0 }, count = 0;
	size_t goal = listing->code->trapping, first = 0;
	struct way ways[LOGGED_CODE_MAX];

	find_ways(listing, goal, ways);
	if (place->in_function && place->offset <= goal &&
	    (!place->offset || ways[goal - place->offset].next)) {
		goal -= place->offset;
		find_ways(listing, goal, ways);
	}
	while (first < goal && !ways[first].next)
		first++;
	if (listing->cpu->starts_whole && !first)
		return 0;

	size_t best = first;
	for (size_t from = first; from <= goal && from < first + listing->cpu->longest; from++) {
		if (from < goal && !ways[from].next)
			continue;
		count++;
		if (ways[from].oddities < ways[best].oddities)
			best = from;
		for (size_t at = from; ways[at].next; at = ways[at].next)
			passing[at]++;
	}
	listing->certain = first;
	while (listing->certain < goal && passing[listing->certain] < count)
		listing->certain++;
	return best;
}

static bool open_capstone(struct listing *listing, bool is_64_bit, struct error *err)
{
	const struct report_cpu *cpu = listing->cpu;
	unsigned mode = is_64_bit ? cpu->mode_64 : cpu->mode;

	if (!cpu->arch)
		return fail(err, ERR_UNSUPPORTED, "the log does not tell their instruction set");
	if (!cpu->shortest)
		return fail(err, ERR_UNSUPPORTED,
			    "Capstone %d does not know this CPU's instructions", CS_API_MAJOR);
	if (!(listing->capstone = capstone_load(err)))
		return false;
	if (listing->capstone->open(cpu->capstone_arch, mode, &listing->handle) != CS_ERR_OK)
		return fail(err, ERR_UNSUPPORTED, "this build of Capstone leaves out the CPU");
	/* As the kernel's sources and objdump have it. */
	if (cpu->capstone_arch == CS_ARCH_X86)
		listing->capstone->option(listing->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	return true;
}

void disassembly_describe(const struct report_cpu *cpu, const struct logged_code *code,
			  const struct code_place *place, cJSON *report)
{
	struct listing listing = {
		.cpu = cpu,
		.code = code,
		.origin = place->in_function ? place->offset - code->trapping : 0,
		.items = cJSON_AddArrayToObject(report, "code"),
	};
	struct error cause;

	if (!code->size)
		return;
	if (!open_capstone(&listing, place->is_64_bit, &cause)) {
		add_undecoded(&listing, 0, code->trapping);
		add_undecoded(&listing, code->trapping, code->size);
		json_add_text(report, "code_note", cause.message);
		return;
	}
	for (size_t i = 0; i < code->size; i++)
		listing.bytes[i] = code->bytes[cpu->swaps_units ? i ^ (code->unit - 1U) : i];

	size_t start = cpu->shortest == cpu->longest ? 0 : find_start(&listing, place);
	add_undecoded(&listing, 0, start);
	/* In one run if it can be, as a Thumb instruction's condition comes from an earlier one. */
	add_decoded(&listing, start, code->size);
	listing.capstone->close(&listing.handle);
}
