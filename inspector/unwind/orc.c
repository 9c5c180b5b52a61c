/*
 * .orc_unwind_ip holds 32-bit offsets from each word to a place in the code, and .orc_unwind an
 * entry for each: 16-bit offsets for SP, FP and on LoongArch RA, then 4 bits for the base of each,
 * then flags. The versions differ in the flags and in how they number the bases.
 */
#include "inspector/unwind/orc.h"

#include "base/range_map.h"

/* Bases that are no DWARF number, beyond those of a struct rule_value. */
enum {
	AT_SP = BASE_UNCHANGED + 1, /* [SP] + offset */
	AT_FP,                      /* [FP + offset] */
	NO_BASE,
};

enum {
	AX = 0,
	DX = 1,
	DI = 5,
	BP = 6,
	SP = 7,
	R10 = 10,
	R13 = 13,
	LOONGARCH_SP = 3,
	LOONGARCH_FP = 22,
	HASH_SIZE = 20,
};

struct orc_format {
	enum frame_chain chain;
	unsigned since;  /* the release, as 100 * major + minor */
	unsigned values; /* how many offsets and bases an entry has */
	/* A version with an `end_bit` has no types for code without a rule: its SP has no base. */
	unsigned type_mask, signal_bit, end_bit;
	const uint8_t *bases;
	const char *hash; /* what scripts/orc_hash.sh puts in .orc_header; or NULL */
};

/* Each ends with NO_BASE. */
static const uint8_t first_x86_bases[] = { BASE_UNCHANGED, BASE_CFA, DX, DI,     BP, SP, R10, R13,
					   AT_FP,          AT_SP,    AX, NO_BASE };
static const uint8_t second_x86_bases[] = { BASE_UNCHANGED, AX,    DX,    SP,     BP, DI, R10, R13,
					    BASE_CFA,       AT_SP, AT_FP, NO_BASE };
static const uint8_t loongarch_bases[] = { BASE_UNCHANGED, BASE_CFA, LOONGARCH_SP, LOONGARCH_FP,
					   NO_BASE };

static const struct orc_format formats[] = {
	{ CHAIN_X86_64, 0, 2, 3, 0, 4, first_x86_bases },
	{ CHAIN_X86_64, 603, 2, 3, 4, 8, first_x86_bases,
	  "\xdb\x84\xae\xd4\x10\x3b\x31\xdd\x51\xe0\x17\xf8\xf7\x97\x83\xca\x98\x5c\x2c\x51" },
	{ CHAIN_X86_64, 604, 2, 7, 8, 0, first_x86_bases,
	  "\xfe\x5d\x32\xbf\x58\x1b\xd6\x3b\x2c\xa9\xa5\xc6\x5b\xa5\xa6\x25\xea\xb3\xfe\x24" },
	{ CHAIN_X86_64, 701, 2, 7, 8, 0, second_x86_bases,
	  "\x13\x7c\x36\xad\x76\x27\xc4\xdd\x55\x93\x21\x76\xbb\x0e\xcd\xbd\x50\x41\xfc\x82" },
	/* It has a bit for signals, which its unwinder ignores. */
	{ CHAIN_LOONGARCH, 0, 3, 7, 0, 0, loongarch_bases },
};

static unsigned entry_size(const struct orc_format *format)
{
	return 2 * format->values + 2;
}

static struct rule_value value_of(const struct orc_format *format, uint64_t entry, unsigned which)
{
	unsigned number = entry >> (16 * format->values + 4 * which) & 15;
	const uint8_t *base = format->bases;

	for (; number && *base != NO_BASE; number--)
		base++;
	return (struct rule_value){ *base, which > 0, (int16_t)(entry >> 16 * which) };
}

static enum frame_kind kind_of(const struct orc_format *format, unsigned flags, bool has_sp)
{
	static const enum frame_kind kinds[] = { FRAME_UNKNOWN, FRAME_OUTERMOST, FRAME_CALL,
						 FRAME_REGISTERS, FRAME_IRET };
	unsigned type = flags & format->type_mask;

	if (format->end_bit && !has_sp)
		return !flags ? FRAME_UNKNOWN : flags == format->end_bit ? FRAME_EMPTY : FRAME_BAD;
	if (format->end_bit)
		type += 2;
	if (type >= COUNT_OF(kinds) || has_sp != (type > 1) ||
	    (format->chain == CHAIN_X86_64 && flags & ~(format->type_mask | format->signal_bit)))
		return FRAME_BAD;
	return kinds[type];
}

static struct kernel_rule decode(const struct orc_format *format, uint64_t entry)
{
	bool is_x86 = format->chain == CHAIN_X86_64;
	unsigned flags = (unsigned)(entry >> 20 * format->values);
	struct kernel_rule rule = { TABLE_ORC, .cfa = value_of(format, entry, 0) };

	rule.kind = kind_of(format, flags, rule.cfa.base != BASE_UNCHANGED);
	if (rule.kind != FRAME_CALL && rule.kind != FRAME_REGISTERS && rule.kind != FRAME_IRET)
		return (struct kernel_rule){ TABLE_ORC, rule.kind };
	rule.signal = format->signal_bit ? flags & format->signal_bit : rule.kind != FRAME_CALL;
	rule.fp = value_of(format, entry, 1);
	rule.ra = is_x86 ? (struct rule_value){ BASE_CFA, true, -8 } : value_of(format, entry, 2);
	if (rule.cfa.base == AT_SP) {
		/* Until 5.12 the offset came before the indirection, but it was always 0. */
		rule.cfa_addend = rule.cfa.offset;
		rule.cfa = (struct rule_value){ SP, true };
	} else if (rule.cfa.base == AT_FP) {
		rule.cfa = (struct rule_value){ BP, true, rule.cfa.offset };
	}
	if (rule.cfa.base >= BASE_CFA ||
	    (rule.fp.base != BASE_CFA && rule.fp.base != BASE_UNCHANGED &&
	     (!is_x86 || rule.fp.base != BP)) ||
	    (rule.ra.base != BASE_CFA && rule.ra.base != BASE_UNCHANGED))
		return (struct kernel_rule){ TABLE_ORC, FRAME_BAD };
	return rule;
}

static unsigned release_number(const char *release)
{
	char *rest;
	unsigned long major = strtoul(release, &rest, 10);

	return (unsigned)(100 * major + (*rest == '.' ? strtoul(rest + 1, NULL, 10) : 0));
}

/* How a table looks if it is read in one version. */
struct reading {
	size_t bad, usual; /* entries; most calls have their CFA from SP or FP */
};

static struct reading try_format(const struct orc_format *format, const struct frame_abi *cpu,
				 struct bytes entries)
{
	struct reading reading = { 0 };
	unsigned size = entry_size(format);

	for (size_t at = 0; at + size <= entries.size; at += size) {
		struct kernel_rule rule = decode(format, load_uint(entries.data + at, size, false));

		reading.bad += rule.kind == FRAME_BAD;
		reading.usual += rule.kind == FRAME_CALL &&
				 (rule.cfa.base == cpu->sp || rule.cfa.base == cpu->fp);
	}
	return reading;
}

static const struct orc_format *format_by_header(const struct elf_image *image,
						 enum frame_chain chain)
{
	const struct elf_section *header = elf_find_section(image, ".orc_header");

	for (size_t i = 0; header && header->data && i < COUNT_OF(formats); i++)
		if (formats[i].chain == chain && formats[i].hash && header->size == HASH_SIZE &&
		    memcmp(header->data, formats[i].hash, HASH_SIZE) == 0)
			return &formats[i];
	return NULL;
}

/*
 * Vendors backport new versions, with or without the header, so the release only breaks ties. NULL
 * if the entries make sense in none.
 */
static const struct orc_format *format_by_entries(const struct frame_abi *cpu, const char *release,
						  struct bytes entries)
{
	const struct orc_format *best = NULL;
	int64_t best_score = 0;

	for (const struct orc_format *format = formats; format < formats + COUNT_OF(formats);
	     format++) {
		if (format->chain != cpu->chain)
			continue;

		struct reading reading = try_format(format, cpu, entries);
		int64_t score = (int64_t)reading.usual - (int64_t)reading.bad;
		if (reading.bad <= entries.size / entry_size(format) / 8 &&
		    (!best || score > best_score ||
		     (score == best_score && format->since <= release_number(release)))) {
			best = format;
			best_score = score;
		}
	}
	return best;
}

/* The gap that ends one object's code yields to the rule that starts the next one's. */
static int compare_rows(const void *left, const void *right)
{
	const struct orc_row *a = left, *b = right;

	return COMPARE(a->address, b->address)
		       ?: COMPARE(b->is_gap, a->is_gap)
		       ?: COMPARE(a->entry, b->entry);
}

/* Only a vmlinux is sorted when it is built, and only since 5.6. */
static bool read_rows(struct orc_table *table, uint64_t address, struct bytes places,
		      struct bytes entries, struct error *err)
{
	unsigned size = entry_size(table->format);
	struct orc_row *rows = array_extend(&table->rows, places.size / 4);
	bool is_sorted = true;

	for (size_t i = 0; rows && i < table->rows.count; i++) {
		int64_t distance = sign_extend(load_uint(places.data + 4 * i, 4, false), 32);
		uint64_t entry = load_uint(entries.data + size * i, size, false);

		rows[i] = (struct orc_row){ address + 4 * i + (uint64_t)distance, entry,
					    decode(table->format, entry).kind == FRAME_UNKNOWN };
		is_sorted = is_sorted && (!i || compare_rows(&rows[i - 1], &rows[i]) <= 0);
	}
	if (!is_sorted)
		array_sort(&table->rows, compare_rows);
	return array_check(&table->rows, err);
}

static bool read_table(const struct debug_file *file, struct orc_table *table, struct error *err)
{
	const struct elf_image *image = &file->image;
	const struct frame_abi *cpu = &arch_find(image->machine)->frames;
	const struct elf_section *places = elf_find_section(image, ORC_SECTION "_ip");
	struct bytes entries = elf_section_bytes(elf_find_section(image, ORC_SECTION));
	AUTO_BUFFER struct buffer relocated = { 0 };

	if (!places || !places->data)
		return fail(err, ERR_BAD_INPUT, ORC_SECTION "_ip is missing");
	table->format = format_by_header(image, cpu->chain)
				?: format_by_entries(cpu, file->identity.release, entries);
	if (!table->format)
		return fail(err, ERR_BAD_INPUT, "it is damaged, or of an unknown version");
	if (places->size % 4 || places->size / 4 * entry_size(table->format) != entries.size)
		return fail(err, ERR_BAD_INPUT, "the sizes of its two sections do not agree");
	if (image->type != ET_REL)
		return read_rows(table, places->address, elf_section_bytes(places), entries, err);
	return engine_relocate_copy(image, places, &relocated, err) &&
	       read_rows(table, places->address, buffer_bytes(&relocated), entries, err);
}

static void table_fini(void *attachment)
{
	struct orc_table *table = attachment;

	array_fini(&table->rows);
}

static bool table_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct orc_table *table = attachment;

	if (!read_table(file, table, err))
		return fail_within(err, "the ORC table of %s cannot be used", file->identity.name);
	return true;
}

bool orc_table_of(struct debug_file *file, const struct orc_table **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct orc_table), table_init,
						     table_fini };

	return debug_file_attachment(file, &type, NULL, (void **)out, err);
}

struct kernel_rule orc_row_rule(const struct orc_table *table, const struct orc_row *row)
{
	return decode(table->format, row->entry);
}

struct kernel_rule orc_table_find(const struct orc_table *table, uint64_t address)
{
	const struct orc_row *rows = table->rows.items;
	size_t started = count_up_to(address, rows, table->rows.count, sizeof *rows);

	return started ? orc_row_rule(table, &rows[started - 1])
		       : (struct kernel_rule){ TABLE_ORC };
}
