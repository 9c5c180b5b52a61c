#include "indexer/package/patched_file.h"

#include "base/text.h"
#include "indexer/named_texts.h"
#include "indexer/package/hunks.h"

/* Lines read or compared for one file: about a second's work. */
#define STEPS_MAX UINT64_C(200000000)

struct tree_file {
	struct path name;
	bool exists;
	struct buffer text;
	const char *changed_by; /* the last patch that did */
};

/* The part of a tree that matters. Its first file is the one that is wanted. */
struct tree {
	ARRAY(struct tree_file) files;
	bool is_touched;
	uint64_t steps;
};

static void tree_fini(struct tree *tree)
{
	ARRAY_FOREACH(file, &tree->files)
		buffer_fini(&file->text);
	array_fini(&tree->files);
}

static struct tree_file *tree_find(const struct tree *tree, const struct path *name)
{
	ARRAY_FOREACH(file, &tree->files)
		if (text_equal(file->name.text, name->text))
			return file;
	return NULL;
}

static bool tree_add(struct tree *tree, struct named_text input, struct error *err)
{
	struct tree_file file = { .exists = input.present };

	if (tree->files.count == PATCHED_NAMES_MAX)
		return fail(err, ERR_LIMIT, "the patches give the file more than %d names",
			    PATCHED_NAMES_MAX);
	TEXT_SET(file.name.text, input.name);
	if (!array_add(&tree->files, err, file))
		return false;

	struct buffer *text = &tree->files.items[tree->files.count - 1].text;
	if (input.text.size)
		buffer_append(text, input.text.data, input.text.size);
	return buffer_check(text, err);
}

typedef bool diff_visitor(struct tree *tree, const struct named_text *patch,
			  const struct file_diff *diff, struct error *err);

/* Visits each change that names a file of the tree. A copy does not change its source. */
static bool visit_series(struct bytes series, struct tree *tree, diff_visitor *visit,
			 struct error *err)
{
	struct cursor patches = named_texts_open(series);
	struct file_diff diff;

	for (struct named_text patch; named_text_next(&patches, &patch);) {
		for (bool found = true; found;) {
			if (!file_diff_take(&patch.text, &diff, &found, err)) {
				/* What lies beside the series need not be a patch at all. */
				if (!patch.present)
					break;
				return fail_within(err, "%s is malformed", patch.name);
			}
			if (!found || !(tree_find(tree, &diff.new_name) ||
					(!diff.copies && tree_find(tree, &diff.old_name))))
				continue;
			if (!patch.present)
				return fail(
					err, ERR_BAD_INPUT,
					"%s changes it, and only the build knows if that applies",
					patch.name);
			if (!visit(tree, &patch, &diff, err))
				return fail_within(err, "%s does not apply", patch.name);
		}
	}
	return !patches.failed || cursor_error(&patches, err, "malformed series");
}

static bool note_names(struct tree *tree, const struct named_text *patch,
		       const struct file_diff *diff, struct error *err)
{
	const struct path *names[] = { &diff->old_name, &diff->new_name };

	tree->is_touched = true;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (*names[i]->text && !tree_find(tree, names[i]) &&
		    !tree_add(tree, (struct named_text){ names[i]->text }, err))
			return false;
	return true;
}

bool patched_file_inputs(struct bytes series, const char *path, struct buffer *inputs,
			 struct error *err)
{
	SCOPED(tree_fini) struct tree tree = { 0 };

	if (!tree_add(&tree, (struct named_text){ path }, err))
		return false;
	for (size_t known = 0; known < tree.files.count;) {
		known = tree.files.count;
		if (!visit_series(series, &tree, note_names, err))
			return false;
	}
	for (size_t i = 0; tree.is_touched && i < tree.files.count; i++)
		named_text_append(inputs, (struct named_text){ tree.files.items[i].name.text });
	return buffer_check(inputs, err);
}

/* patch(1) prefers the fewest folders, then the shortest base name, then the shortest path. */
static uint64_t length_of(const struct tree_file *file)
{
	uint64_t folders = 0;

	for (const char *c = file->name.text; *c; c++)
		folders += *c == '/';
	return folders << 32 | strlen(text_base_name(file->name.text)) << 16 |
	       strlen(file->name.text);
}

static struct tree_file *choose_file(struct tree_file *old, struct tree_file *new)
{
	if (!old || !new)
		return old ?: new;
	if (old->exists != new->exists)
		return old->exists ? old : new;
	return length_of(new) < length_of(old) ? new : old;
}

static bool apply_diff(struct tree *tree, const struct named_text *patch,
		       const struct file_diff *diff, struct error *err)
{
	struct tree_file *from = tree_find(tree, &diff->old_name);
	struct tree_file *to = tree_find(tree, &diff->new_name);
	AUTO_BUFFER struct buffer result = { 0 };

	if (diff->unsupported)
		return fail(err, ERR_BAD_INPUT, "%s", diff->unsupported);
	if (!diff->renames && !diff->copies)
		from = to = choose_file(from, to);
	else if (!from || !to || !from->exists)
		return fail(err, ERR_BAD_INPUT, "what it renames or copies does not exist");
	/* Which text it then means depends on where git's commits begin, which is not marked. */
	else if (from->changed_by == patch->name)
		return fail(err, ERR_BAD_INPUT, "it renames or copies a file that it has changed");
	if (diff->creates && to->text.size)
		return fail(err, ERR_BAD_INPUT, "it creates a file that exists");
	if (!hunks_apply(diff, buffer_bytes(&from->text), &tree->steps, &result, err))
		return false;
	if (diff->deletes && result.size)
		return fail(err, ERR_BAD_INPUT, "it deletes a file that has other lines");
	if (diff->renames) {
		buffer_fini(&from->text);
		from->exists = false;
	}
	buffer_fini(&to->text);
	/* dpkg-source removes what is left empty, but for format 1.0. */
	to->exists = !diff->deletes && (result.size || text_ends_with(patch->name, ".diff.gz"));
	to->changed_by = patch->name;
	to->text = result;
	result = (struct buffer){ 0 };
	return true;
}

bool patched_file_make(struct bytes series, struct bytes inputs, struct buffer *out,
		       struct error *err)
{
	SCOPED(tree_fini) struct tree tree = { .steps = STEPS_MAX };
	struct cursor list = named_texts_open(inputs);

	for (struct named_text input; named_text_next(&list, &input);)
		if (!tree_add(&tree, input, err))
			return false;
	if (list.failed || !tree.files.count)
		return cursor_error(&list, err, "malformed input");
	if (!visit_series(series, &tree, apply_diff, err))
		return false;

	const struct tree_file *wanted = tree.files.items;
	if (!wanted->exists)
		return fail(err, ERR_NOT_FOUND, "the patches leave no such file");
	buffer_append(out, buffer_text(&wanted->text), wanted->text.size);
	return buffer_check(out, err);
}
