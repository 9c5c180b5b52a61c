/*
 * Files are listed in one pass for each rank. SQL picks the index that suits the pass and gives
 * candidates in order; rank_of() has the last word. Of a build id's rows, only the best is listed.
 */
#include "indexer/index/file_list.h"

#include <stdio.h>

#include "base/text.h"
#include "indexer/index/kernel_rows.h"

enum rank {
	RANK_NAME_START,
	RANK_ID_START,
	RANK_WITHIN_NAME,
	RANK_NONE,
};

enum {
	ID_DIGITS_MIN = 4,
	SAMPLE_ROWS = 4000,
	SAMPLE_MATCHES_MIN = 100,
};

struct lister {
	struct index *index;
	struct file_list_filter filter;        /* with _ for every - */
	struct build_id lowest_id, highest_id; /* that start with `part`, if any can */
	file_visitor *visit;
	void *context;
	bool stopped;
};

#define FOLDED "replace(e.name, '-', '_')"
/* The same value, which does not tempt SQLite into walking the index of names. */
#define FOLDED_UNINDEXED "(" FOLDED " || '')"
#define KIND_AND_RELEASE_FIT "1 << e.kind & ?4 AND (?1 = '' OR +e.release = ?1)"

#define SELECT_CANDIDATES(name, condition)                                                         \
	"SELECT " name ", e.build_id, e.arch FROM elves e WHERE " condition                        \
	" AND " KIND_AND_RELEASE_FIT " AND " name " >= ?5 AND (" name                              \
	" > ?5 OR +e.build_id >= ?6) AND " name " <= ?7 AND e.name LIKE ?10 AND " BELONGS_TO_BUILD \
	" ORDER BY 1, +e.build_id"

/*
 * Walking the index of names costs a seek for each row, which pays only if the page fills soon. So
 * a kind or CPU that is rare among the next rows is looked for by reading the table through.
 */
static bool matches_are_rare(const struct lister *lister, const char *from)
{
	const struct file_list_filter *filter = &lister->filter;
	const char *arch = filter->scope.arch.text;
	unsigned rows = 0, matches = 0;

	if (*filter->part || (!*arch && filter->kinds == UINT32_MAX))
		return false;

	AUTO_SQL query = sql_read(lister->index,
				  "SELECT e.kind, e.arch FROM elves e"
				  " WHERE " FOLDED " >= ? ORDER BY " FOLDED,
				  SQL_TEXT(from));
	for (; rows < SAMPLE_ROWS && matches < SAMPLE_MATCHES_MIN && sql_next(&query); rows++)
		matches += filter->kinds & 1U << (uint8_t)sql_int(&query) % KIND_COUNT &&
			   (!*arch || arch_name_matches(sql_text(&query), arch));
	return rows == SAMPLE_ROWS;
}

/* Leaves the filter's CPU as the index spells it. False if it stands for several. */
static bool spell_arch(const struct lister *lister, struct arch_name *spelled)
{
	AUTO_SQL query = sql_read(lister->index, "SELECT DISTINCT +arch FROM elves");
	unsigned count = 0;

	*spelled = lister->filter.scope.arch;
	while (sql_next(&query)) {
		const char *arch = sql_text(&query);

		if (arch_name_matches(arch, lister->filter.scope.arch.text) && !count++)
			TEXT_SET(spelled->text, arch);
	}
	return count < 2;
}

/* It may change `arch`, which is to be bound as the scope's. */
static const char *candidates_query(const struct lister *lister, const struct file_list_place *from,
				    struct arch_name *arch)
{
	const struct file_list_filter *filter = &lister->filter;

	if (from->rank == RANK_ID_START)
		return SELECT_CANDIDATES(FOLDED_UNINDEXED, "e.build_id BETWEEN ?8 AND ?9");
	if (*filter->name || (from->rank == RANK_NAME_START && !*filter->scope.release &&
			      !matches_are_rare(lister, from->name)))
		return SELECT_CANDIDATES(FOLDED, "1");
	if (*filter->scope.release)
		return SELECT_CANDIDATES(FOLDED_UNINDEXED, HAS_RELEASE("e"));
	if (*arch->text && !*filter->part && spell_arch(lister, arch))
		return SELECT_CANDIDATES(FOLDED_UNINDEXED, "e.arch = ?2");
	return SELECT_CANDIDATES(FOLDED_UNINDEXED, "1 << e.kind & ?4 AND e.name LIKE ?10");
}

static enum rank rank_of(const struct lister *lister, const char *name, const struct build_id *id)
{
	const struct file_list_filter *filter = &lister->filter;

	if (*filter->name && !text_equal(name, filter->name))
		return RANK_NONE;
	if (text_starts_with(name, filter->part))
		return RANK_NAME_START;
	if (lister->lowest_id.size &&
	    strncasecmp(build_id_format(id).text, filter->part, strlen(filter->part)) == 0)
		return RANK_ID_START;
	return strcasestr(name, filter->part) ? RANK_WITHIN_NAME : RANK_NONE;
}

static bool is_best_row(const struct lister *lister, const struct file_list_place *place,
			bool *best, struct error *err)
{
	AUTO_SQL query = sql_read(lister->index,
				  "SELECT " FOLDED " FROM elves e WHERE e.build_id = ?5"
				  " AND " KIND_AND_RELEASE_FIT " ORDER BY e.code_grade DESC, 1",
				  SQL_KERNEL(&lister->filter.scope), SQL_INT(lister->filter.kinds),
				  SQL_ID(&place->build_id));
	enum rank best_rank = RANK_NONE;

	*best = false;
	while (sql_next(&query)) {
		const char *name = sql_text(&query);
		enum rank rank = rank_of(lister, name, &place->build_id);

		if (rank < best_rank) {
			best_rank = rank;
			*best = text_equal(name, place->name);
		}
	}
	return sql_check(&query, err);
}

static bool offer(struct lister *lister, const struct file_list_place *place, struct error *err)
{
	struct file_pair file;
	bool best;

	if (!is_best_row(lister, place, &best, err) ||
	    (best &&
	     !index_find_pair(lister->index, &place->build_id, lister->filter.accepts, &file, err)))
		return false;
	if (best && file_pair_exists(&file) &&
	    lister->filter.kinds & 1U << file_pair_facts(&file).identity.kind)
		lister->stopped = !lister->visit(lister->context, place, &file);
	return true;
}

static bool list_rank(struct lister *lister, struct file_list_place from, struct error *err)
{
	const struct file_list_filter *filter = &lister->filter;
	const char *arch = filter->scope.arch.text;
	const char *start = from.rank == RANK_NAME_START ? filter->part : "";
	char last[sizeof from.name + 1], pattern[sizeof filter->part + 2];
	struct file_list_place place = { .rank = from.rank };
	struct kernel scope = filter->scope;

	memset(last, 0xff, sizeof last - 1);
	last[sizeof last - 1] = 0;
	if (*filter->name)
		start = filter->name;
	memcpy(last, start, strlen(start) + (*filter->name != 0));
	if (strcmp(from.name, start) < 0) {
		TEXT_SET(from.name, start);
		from.build_id.size = 0;
	}
	stpcpy(stpcpy(stpcpy(pattern, "%"), from.rank == RANK_ID_START ? "" : filter->part), "%");

	AUTO_SQL query = sql_read(
		lister->index, candidates_query(lister, &from, &scope.arch), SQL_KERNEL(&scope),
		SQL_INT(filter->kinds), SQL_TEXT(from.name), SQL_ID(&from.build_id), SQL_TEXT(last),
		SQL_ID(&lister->lowest_id), SQL_ID(&lister->highest_id), SQL_TEXT(pattern));
	while (!lister->stopped && sql_next(&query)) {
		struct file_list_place before = place;

		TEXT_SET(place.name, sql_text(&query));
		build_id_from_bytes(sql_blob(&query), &place.build_id);
		if ((build_id_equal(&place.build_id, &before.build_id) &&
		     text_equal(place.name, before.name)) ||
		    (*arch && !arch_name_matches(sql_text(&query), arch)) ||
		    rank_of(lister, place.name, &place.build_id) != place.rank)
			continue;
		if (!offer(lister, &place, err))
			return false;
	}
	return sql_check(&query, err);
}

static void bound_ids(struct lister *lister)
{
	const char *part = lister->filter.part;
	size_t digits = strlen(part);
	struct build_id *low = &lister->lowest_id, *high = &lister->highest_id;

	if (digits < ID_DIGITS_MIN || digits > 2 * sizeof low->data ||
	    part[strspn(part, HEX_DIGITS)])
		return;
	memset(high->data, 0xff, sizeof high->data);
	for (size_t i = 0; i < digits; i++) {
		low->data[i / 2] |= (uint8_t)(text_hex_digit(part[i]) << (i % 2 ? 0 : 4));
		high->data[i / 2] = low->data[i / 2] | (i % 2 ? 0 : 0x0f);
	}
	low->size = (uint8_t)((digits + 1) / 2);
	high->size = BUILD_ID_MAX;
}

static void fold_dashes(char *name)
{
	while ((name = strchr(name, '-')))
		*name = '_';
}

struct file_list_place file_list_place_of(const struct file_list_filter *filter, const char *name,
					  const struct build_id *id)
{
	struct lister lister = { .filter = *filter };
	struct file_list_place place = { .build_id = *id };

	TEXT_SET(place.name, *filter->name ? filter->name : name);
	fold_dashes(place.name);
	fold_dashes(lister.filter.name);
	fold_dashes(lister.filter.part);
	bound_ids(&lister);
	place.rank = (uint8_t)rank_of(&lister, place.name, id);
	return place;
}

/* In hexadecimal: the rank, the size of the build id, that, and the name. */
struct file_list_cursor file_list_cursor(const struct file_list_place *place)
{
	struct file_list_cursor cursor;
	size_t used =
		(size_t)snprintf(cursor.text, sizeof cursor.text, "%02x%02x%s", place->rank,
				 place->build_id.size, build_id_format(&place->build_id).text);

	text_from_bytes(BYTES_OF_TEXT(place->name), cursor.text + used);
	return cursor;
}

bool file_list_parse_cursor(const char *text, struct file_list_place *place)
{
	uint8_t bytes[sizeof *place] = { 0 };
	size_t size = strlen(text) / 2;

	if (size > sizeof bytes || text[2 * size] || !text_to_bytes(text, bytes, size))
		return false;

	size_t name_at = 2 + (size_t)bytes[1];
	if (name_at > size || !build_id_from_bytes(BYTES(bytes + 2, bytes[1]), &place->build_id))
		return false;
	place->rank = bytes[0];
	text_copy(place->name, sizeof place->name, (const char *)bytes + name_at, size - name_at);
	return true;
}

bool index_list_files(struct index *index, const struct file_list_filter *filter,
		      const struct file_list_place *from, file_visitor *visit, void *context,
		      struct error *err)
{
	struct lister lister = { index, *filter, .visit = visit, .context = context };
	enum rank end = *filter->part ? RANK_NONE : RANK_ID_START;

	fold_dashes(lister.filter.name);
	fold_dashes(lister.filter.part);
	bound_ids(&lister);
	if (!filter->kinds)
		lister.filter.kinds = UINT32_MAX;
	/* Every kernel has this name, and names have an index. */
	if (filter->kinds == 1U << KIND_KERNEL && !*filter->name)
		TEXT_SET(lister.filter.name, "vmlinux");

	for (struct file_list_place start = *from; start.rank < end && !lister.stopped;
	     start = (struct file_list_place){ .rank = start.rank + 1 })
		if ((start.rank != RANK_ID_START || lister.lowest_id.size) &&
		    !list_rank(&lister, start, err))
			return false;
	return true;
}
