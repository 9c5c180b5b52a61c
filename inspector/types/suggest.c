#include "inspector/types/suggest.h"

#include <ctype.h>
#include <sys/param.h>

enum {
	SUGGESTIONS_MAX = 8,
	SUGGESTIONS_IN_MESSAGE = 4,
	COMPARED_LENGTH_MAX = 96,
	EDITS_MAX = 3,
};

struct suggestion {
	const struct type_name *name;
	size_t distance;
};

/* Levenshtein's, in either letter case; or some number over `most`. */
static size_t edit_distance(const char *a, const char *b, size_t most)
{
	size_t a_length = strlen(a), b_length = strlen(b), row[COMPARED_LENGTH_MAX + 1];

	if (b_length > COMPARED_LENGTH_MAX || a_length > b_length + most ||
	    b_length > a_length + most)
		return NAME_UNRELATED;
	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (size_t i = 0; i < a_length; i++) {
		size_t diagonal = row[0]++, least = row[0];

		for (size_t j = 0; j < b_length; j++) {
			size_t replaced =
				diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));

			diagonal = row[j + 1];
			row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
			least = MIN(least, row[j + 1]);
		}
		if (least > most)
			return NAME_UNRELATED;
	}
	return row[b_length];
}

size_t name_distance(const char *wanted, const char *name)
{
	size_t length = strlen(wanted), most = MIN(EDITS_MAX, (length + 2) / 3);
	size_t edits = edit_distance(name, wanted, most);

	if (edits <= most)
		return edits;

	const char *part = strcasestr(name, wanted);
	if (!part)
		return NAME_UNRELATED;
	if (part > name && part[-1] == ':' && (!part[length] || part[length] == '<'))
		return 1;
	return EDITS_MAX + strlen(name) - length;
}

static bool find_nearest(struct type_index *index, const char *text,
			 struct suggestion best[SUGGESTIONS_MAX + 1], size_t *count,
			 struct error *err)
{
	struct type_name *each;

	*count = 0;
	for (size_t i = 0; i < index->names.count; i++) {
		if (!type_index_name(index, i, &each, err))
			return false;

		size_t distance =
			each->copy_count ? name_distance(text, each->text) : NAME_UNRELATED;
		size_t at = *count;

		if (distance == NAME_UNRELATED)
			continue;
		for (; at && best[at - 1].distance > distance; at--)
			best[at] = best[at - 1];
		best[at] = (struct suggestion){ each, distance };
		*count += *count < SUGGESTIONS_MAX;
	}
	return true;
}

void type_set_unknown(struct type_index *index, enum type_kind kind, const char *text,
		      cJSON *problem, struct error *err)
{
	cJSON *list = cJSON_AddArrayToObject(problem, "suggestions");
	const char *split = skeletons_problem(&index->file->skeletons);
	struct suggestion best[SUGGESTIONS_MAX + 1];
	AUTO_BUFFER struct buffer hint = { 0 };
	size_t count;

	if (!find_nearest(index, text, best, &count, err))
		return;
	if (split)
		buffer_printf(&hint, ", unless in split DWARF: %.300s", split);
	for (size_t i = 0; i < count; i++) {
		const char *word = type_kind_name(best[i].name->kind);
		cJSON *item = json_append_object(list);

		json_add_text(item, "kind", word);
		json_add_text(item, "name", best[i].name->text);
		if (i < SUGGESTIONS_IN_MESSAGE)
			buffer_printf(&hint, "%s%s %.100s", i ? ", " : "; near it: ", word,
				      best[i].name->text);
	}
	error_set(err, ERR_NOT_FOUND, "%s has no %s %.200s%s", index->file->identity.name,
		  type_kind_name(kind) ?: "type", text, buffer_text(&hint));
}
