#include "inspector/types/diff_plan.h"

#include "base/cursor.h"

void diff_plan_fini(struct diff_plan *plan)
{
	array_fini(&plan->files);
	array_fini(&plan->types);
	buffer_fini(&plan->names);
}

void diff_plan_write(const struct diff_plan *plan, struct buffer *out)
{
	struct diff_plan_header header = plan->header;

	header.file_count = (uint32_t)plan->files.count;
	header.type_count = (uint32_t)plan->types.count;
	buffer_append(out, &header, sizeof header);
	buffer_append(out, plan->files.items, array_bytes(&plan->files).size);
	buffer_append(out, plan->types.items, array_bytes(&plan->types).size);
	buffer_append(out, plan->names.data, plan->names.size);
}

static int by_name(const void *left, const void *right, void *plan)
{
	const struct planned_type *a = left, *b = right;

	return strcmp(diff_plan_name(plan, a), diff_plan_name(plan, b))
		       ?: a->kind - b->kind
		       ?: COMPARE(a->file, b->file)
		       ?: strcmp(a->id.text, b->id.text);
}

static struct bytes take(struct cursor *c, size_t size)
{
	const void *data = cursor_bytes(c, size);

	return c->failed ? NO_BYTES : BYTES(data, size);
}

bool diff_plan_read(struct diff_plan *plan, struct bytes bytes, struct error *err)
{
	struct cursor c = cursor_over("the plan of a comparison", bytes, false);
	struct bytes header = take(&c, sizeof plan->header);

	*plan = (struct diff_plan){ 0 };
	if (!header.data)
		return cursor_error(&c, err, "truncated");
	memcpy(&plan->header, header.data, header.size);

	struct bytes files = take(&c, plan->header.file_count * sizeof *plan->files.items);
	struct bytes types = take(&c, plan->header.type_count * sizeof *plan->types.items);
	struct bytes names = take(&c, cursor_remaining(&c));
	array_append_bytes(&plan->files, files);
	array_append_bytes(&plan->types, types);
	buffer_append(&plan->names, names.data, names.size);
	if (c.failed)
		return cursor_error(&c, err, "truncated");
	if (!array_check(&plan->files, err) || !array_check(&plan->types, err) ||
	    !buffer_check(&plan->names, err))
		return false;
	/* The old kernel's files come first, so the order of files is that of sides too. */
	if (plan->types.count)
		qsort_r(plan->types.items, plan->types.count, sizeof *plan->types.items, by_name,
			plan);
	return true;
}
