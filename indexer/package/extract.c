#include "indexer/package/extract.h"

#include "elf/module_file.h"
#include "indexer/digest.h"
#include "indexer/package/seek.h"
#include "indexer/package/walk.h"

#define CHANGED "the package has changed since it was scanned"

static bool prepare_from(struct reader *in, const struct extraction *wanted,
			 struct preparer *preparer, struct error *err)
{
	const struct member *member = &wanted->member;
	struct store_key key = extraction_key(wanted);

	if (!module_file_load(in, member->packed_size, member->form == MEMBER_PACKED,
			      &preparer->workspace->limits, &preparer->file, err))
		return false;
	if (!content_equal(content_of_bytes(spool_bytes(&preparer->file)), member->content))
		return fail(err, ERR_CONFLICT, CHANGED);
	return prepare_view(preparer, wanted->view, NULL, &key, extraction_encoding(member), NULL,
			    err);
}

/* For members that do not lie in the payload as they are: those of a zip, and sparse ones. */
static bool extract_by_walking(struct region source, const struct extraction *target,
			       struct preparer *preparer, struct error *err)
{
	struct walk_budget budget = { .limits = &preparer->workspace->limits };
	AUTO(walk_free) struct walk *walk = NULL;
	struct walk_entry entry;

	if (!walk_new(source, preparer->threads, &budget, &walk, err))
		return false;
	while (walk_next(walk, &entry, err)) {
		if (!entry.name)
			return fail(err, ERR_CONFLICT, CHANGED);
		if (entry.position == target->member.position)
			return prepare_from(entry.contents, target, preparer, err);
	}
	return false;
}

/* The bytes that came before the target, kept until the target has been delivered. */
struct lead_in {
	uint64_t offset;
	struct spool bytes;
};

static void lead_in_fini(struct lead_in *lead_in)
{
	spool_fini(&lead_in->bytes);
}

/* False once there is no point in going on. */
static bool prepare_neighbour(struct seeker *seeker, const struct lead_in *lead_in,
			      const struct extraction *neighbour, struct preparer *preparer)
{
	uint64_t offset = (uint64_t)neighbour->member.offset, size = neighbour->member.packed_size;
	bool in_lead = offset >= lead_in->offset &&
		       range_fits(offset - lead_in->offset, size, lead_in->bytes.size);
	struct store_key key = extraction_key(neighbour);
	struct error ignored;
	bool wanted;

	if (!in_lead && (offset < seeker->position || !range_fits(offset, size, seeker->end)))
		return true;
	if (!preparer->port->wants(preparer->port, &key, &wanted, &ignored) || !wanted)
		return false;
	if (!in_lead)
		return seeker_select(seeker, offset, size, &ignored) &&
		       prepare_from(&seeker->reader, neighbour, preparer, &ignored);

	struct bytes_reader in =
		bytes_reader_over(BYTES(lead_in->bytes.data + (offset - lead_in->offset), size));
	return prepare_from(&in.reader, neighbour, preparer, &ignored);
}

static bool extract_by_seeking(struct region source, const struct extraction *target,
			       const struct extraction *neighbours, size_t count,
			       struct preparer *preparer, struct error *err)
{
	uint64_t offset = (uint64_t)target->member.offset, size = target->member.packed_size;
	SCOPED(lead_in_fini)
	struct lead_in lead_in = { offset, spool_in(&preparer->workspace->scratch) };
	SCOPED(seeker_fini) struct seeker seeker = { 0 };
	struct payload payload;

	if (!payload_locate(source, &payload, err) ||
	    !seeker_init(&seeker, &payload, offset, size, preparer->threads, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		uint64_t start = (uint64_t)neighbours[i].member.offset;

		if (start >= seeker.position && start < lead_in.offset)
			lead_in.offset = start;
	}
	if (!seeker_select(&seeker, lead_in.offset, offset - lead_in.offset, err) ||
	    !spool_fill(&lead_in.bytes, &seeker.reader, 0, UINT64_MAX, err) ||
	    !spool_seal(&lead_in.bytes, err) || !seeker_select(&seeker, offset, size, err) ||
	    !prepare_from(&seeker.reader, target, preparer, err))
		return false;

	for (size_t i = 0;
	     i < count && prepare_neighbour(&seeker, &lead_in, &neighbours[i], preparer); i++)
		continue;
	return true;
}

bool extract_member(struct region source, bool loose, const struct extraction *target,
		    const struct extraction *neighbours, size_t neighbour_count,
		    struct preparer *preparer, struct error *err)
{
	struct region_reader whole = region_reader_over(source);

	if (loose || !target->member.position)
		return prepare_from(&whole.reader, target, preparer, err);
	if (target->member.offset == MEMBER_OFFSET_UNKNOWN)
		return extract_by_walking(source, target, preparer, err);
	return extract_by_seeking(source, target, neighbours, neighbour_count, preparer, err);
}
