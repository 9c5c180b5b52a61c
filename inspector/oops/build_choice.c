#include "inspector/oops/build_choice.h"

#include <sys/param.h>

enum {
	RANK_PARTS = 7,
	OBJECTIONS_TRIED = 16,
};

/* Lower is better, and each part outweighs those after it. */
struct rank {
	size_t parts[RANK_PARTS];
};

/* Of builds that are all wrong, none is better for having fewer faults. */
static struct rank rank_of(const struct build *build, const struct log_entry *entry)
{
	const struct build_evidence *evidence = &build->evidence;
	struct objection own = build_evidence_of(evidence, entry->report);
	struct error ignored;

	return (struct rank){ {
		!build_evidence_check_banner(evidence, entry, &ignored),
		own.entry != NULL,
		evidence->contradictions.count > 0,
		build->tie == TIE_OTHER_RELEASE,
		own.entry ? 0 : own.doubts,
		evidence->contradictions.count ? 0 : evidence->doubts,
		build->tie,
	} };
}

static int compare_ranks(const struct rank *a, const struct rank *b)
{
	for (size_t i = 0; i < RANK_PARTS; i++)
		if (a->parts[i] != b->parts[i])
			return a->parts[i] < b->parts[i] ? -1 : 1;
	return 0;
}

struct build_choice build_choice_for(const struct build_list *list, const struct log_entry *entry)
{
	struct build_choice choice = { 0 };
	struct rank best = { 0 };

	ARRAY_FOREACH(build, &list->builds) {
		struct rank rank = rank_of(build, entry);
		int order = choice.count ? compare_ranks(&rank, &best) : -1;

		if (order < 0) {
			best = rank;
			choice.count = 0;
		}
		if (order <= 0 && choice.count < BUILDS_MAX)
			choice.builds[choice.count++] = build;
	}
	return choice;
}

void build_choice_narrow(struct build_choice *choice, const struct identity_array *wanted)
{
	struct build_choice kept = { 0 };

	for (size_t i = 0; i < choice->count; i++)
		ARRAY_FOREACH(each, wanted)
			if (build_id_equal(&each->build_id,
					   &choice->builds[i]->identity.build_id)) {
				kept.builds[kept.count++] = choice->builds[i];
				break;
			}
	if (kept.count)
		*choice = kept;
}

static bool is_explained(const struct build_list *list, const struct log_entry *entry)
{
	ARRAY_FOREACH(build, &list->builds)
		if (build->resolver.file &&
		    !build_evidence_of(&build->evidence, entry->report).entry)
			return true;
	return false;
}

/* Another report's objection counts too, unless another build explains it. */
static struct objection find_objection(const struct build_list *list, const struct build *build,
				       const struct log_entry *entry)
{
	const struct build_evidence *evidence = &build->evidence;
	struct objection own = build_evidence_of(evidence, entry->report);

	for (size_t i = 0; !own.entry && i < evidence->contradictions.count && i < OBJECTIONS_TRIED;
	     i++) {
		struct objection other =
			build_evidence_of(evidence, evidence->contradictions.items[i]);

		if (!is_explained(list, other.entry))
			return other;
	}
	return own;
}

void build_choice_warn(const struct build_list *list, const struct build *build,
		       const struct log_entry *entry, cJSON *result)
{
	const char *name = build->resolver.file->identity.name;
	struct objection objection = find_objection(list, build, entry);
	struct error cause;

	if (build->tie == TIE_NAME)
		result_warn(result, "no release ties the log to this %s; it is the only one %s",
			    name, list->builds.count > 1 ? "that fits" : "known");
	if (build->tie == TIE_OTHER_RELEASE)
		result_warn(
			result,
			"this %s was built for the release %s, not %s: it is right only if that "
			"kernel loaded it, as one with a stable ABI can",
			name, build->identity.release, list->filter.release);
	if (!build_evidence_check_banner(&build->evidence, entry, &cause))
		result_warn(result, "%s", cause.message);
	else if (objection.is_code)
		result_warn(result,
			    "the \"Code:\" after line %zu of the log is not that of this %s: is it "
			    "another build?",
			    objection.entry->line, name);
	/* An entry's own size is its match's to tell of. */
	else if (objection.entry && objection.entry != entry)
		result_warn(
			result,
			"%.*s, on line %zu of the log, has another size in this %s: is it another "
			"build?",
			(int)MIN(objection.entry->mention.function.length, 200),
			objection.entry->mention.function.start, objection.entry->line, name);
}
