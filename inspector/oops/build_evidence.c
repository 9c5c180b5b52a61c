#include "inspector/oops/build_evidence.h"

#include "inspector/oops/banner_check.h"
#include "inspector/oops/entry_match.h"
#include "inspector/oops/kernel_contents.h"

bool build_evidence_check_banner(const struct build_evidence *evidence,
				 const struct log_entry *entry, struct error *err)
{
	return !evidence->banner || banner_check(evidence->banner, &entry->kernel, err);
}

struct objection build_evidence_of(const struct build_evidence *evidence, size_t report)
{
	const uint64_t *index = key_map_find(&evidence->by_report, report + 1);

	return index ? evidence->objections.items[*index] : (struct objection){ 0 };
}

static bool record(struct build_evidence *evidence, size_t report, struct objection objection,
		   struct error *err)
{
	const uint64_t *index = key_map_find(&evidence->by_report, report + 1);

	if (!index)
		return array_add(&evidence->objections, err, objection) &&
		       key_map_put(&evidence->by_report, report + 1, evidence->objections.count - 1,
				   err);

	struct objection *earlier = &evidence->objections.items[*index];
	objection.doubts += earlier->doubts;
	if (earlier->entry)
		earlier->doubts = objection.doubts;
	else
		*earlier = objection;
	return true;
}

/* A name that the file lacks proves nothing: a variable or a BPF program is printed alike. */
static struct objection object_to(const struct log_entry *entry, const struct entry_match *match)
{
	const struct function_match *found = &match->found;
	bool is_cut_short = entry->mention.offset > entry->mention.size;

	if (match->code == CODE_DIFFERS)
		return (struct objection){ entry, .is_code = true };
	if (found->function && found->fit == FIT_NONE && !is_cut_short)
		return (struct objection){ entry };
	return (struct objection){ .doubts = !found->count || match->code == CODE_NEARLY_SAME ||
					     (found->function && found->fit < FIT_POSSIBLE) };
}

bool build_evidence_gather(struct build_evidence *evidence, const struct resolver *resolver,
			   const struct kernel_log *log, const struct entry_list *entries,
			   struct error *err)
{
	struct entry_match match;
	struct error ignored;

	if (resolver->file->image.type != ET_REL)
		evidence->banner = kernel_contents_banner(resolver);
	ARRAY_FOREACH(each, entries) {
		if (!build_evidence_check_banner(evidence, *each, &ignored)) {
			evidence->has_other_banner = true;
			continue;
		}
		entry_match_find(resolver, log, *each, &match);

		struct objection objection = object_to(*each, &match);
		if (objection.entry && !build_evidence_of(evidence, (*each)->report).entry)
			array_push(&evidence->contradictions, (*each)->report);
		evidence->doubts += objection.doubts;
		if ((objection.entry || objection.doubts) &&
		    !record(evidence, (*each)->report, objection, err))
			return false;
	}
	return array_check(&evidence->contradictions, err);
}

void build_evidence_fini(struct build_evidence *evidence)
{
	array_fini(&evidence->contradictions);
	array_fini(&evidence->objections);
	key_map_fini(&evidence->by_report);
}
