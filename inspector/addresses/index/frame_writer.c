#include "inspector/addresses/index/frame_writer.h"

#include "base/key_map.h"
#include "inspector/addresses/index/frame_rows.h"
#include "inspector/packed/blocks.h"

/* Strings or rows, end to end, each of them once. */
struct distinct {
	struct buffer items;
	struct key_map by_hash; /* to an offset */
};

struct frame_writer {
	struct source_visitor visitor;
	struct distinct strings, stacks, calls, functions, paths;
	ARRAY(struct group_row) groups;
	struct bit_writer runs;
	bool failed; /* for want of memory */

	/* Of the last file that was looked up. Its address may be another's in the next unit. */
	const char *last_file;
	uint64_t last_path;

	/* The run that the next may yet extend. */
	struct run_state open;
	uint64_t open_start, open_end;

	/* The group that is being written. */
	struct run_state written;
	uint64_t written_end;
	unsigned written_count;
};

/* The offset of an item that starts with the same `key_size` bytes; it is added if need be. */
static uint64_t intern(struct frame_writer *writer, struct distinct *set, struct bytes item,
		       size_t key_size)
{
	uint64_t hash = hash_bytes(0, BYTES(item.data, key_size)), offset = set->items.size;
	const uint64_t *known = key_map_find(&set->by_hash, hash);
	struct error ignored;

	if (known && range_fits(*known, key_size, set->items.size) &&
	    memcmp(set->items.data + *known, item.data, key_size) == 0)
		return *known;
	buffer_append(&set->items, item.data, item.size);
	writer->failed |= set->items.failed || !key_map_put(&set->by_hash, hash, offset, &ignored);
	return offset;
}

#define INTERN_ROW(writer, set, row, key_size)                                                     \
	(intern(writer, &(writer)->set, BYTES_OF(row), key_size) / sizeof(row) + 1)

static uint64_t string_of(struct frame_writer *writer, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 0;

	return text ? intern(writer, &writer->strings, BYTES(text, size), size) + 1 : 0;
}

static uint64_t path_of(struct frame_writer *writer, const char *file)
{
	if (file && file != writer->last_file) {
		struct path_row row = { string_of(writer, file) };

		writer->last_path = INTERN_ROW(writer, paths, row, sizeof row);
		writer->last_file = file;
	}
	return file ? writer->last_path : 0;
}

static bool add_stack(struct source_visitor *self, const struct source_frames *frames,
		      uint32_t *number, struct error *err)
{
	struct frame_writer *writer = (struct frame_writer *)self;
	struct stack_row stack = { 0 };
	struct call_row call = { 0 };

	writer->last_file = NULL;
	for (size_t i = frames->count; i-- > 0;) {
		const struct source_frame *frame = &frames->items[i];
		struct function_row function = { .name = string_of(writer, frame->function),
						 .line = frame->line };

		function.linkage_name = string_of(writer, frame->linkage_name);
		function.path = path_of(writer, frame->file);
		/* Any one of its lines will do. */
		call.function = INTERN_ROW(writer, functions, function,
					   offsetof(struct function_row, line));
		stack.call = INTERN_ROW(writer, calls, call, sizeof call);
		stack.caller = INTERN_ROW(writer, stacks, stack, sizeof stack);
		call = (struct call_row){ 0, function.path, frame->line, frame->column };
	}
	*number = (uint32_t)stack.caller;
	return (!writer->failed && *number == stack.caller) || fail_no_memory(err);
}

static void end_group(struct frame_writer *writer)
{
	if (writer->written_count && writer->written_count < RUNS_PER_GROUP)
		bits_put_code(&writer->runs, 0, LENGTH_ORDER);
	writer->written_count = 0;
}

static void write_open_run(struct frame_writer *writer)
{
	struct run_state run = writer->open, *last = &writer->written;
	struct bit_writer *out = &writer->runs;

	if (writer->open_start == writer->open_end)
		return;
	if (writer->written_count == RUNS_PER_GROUP || writer->written_end != writer->open_start)
		end_group(writer);
	if (!writer->written_count++) {
		array_push(&writer->groups,
			   (struct group_row){ writer->open_start, bits_written(out), run.stack });
		*last = (struct run_state){ run.stack };
	}
	bits_put_code(out, (uint32_t)(writer->open_end - writer->open_start), LENGTH_ORDER);
	bits_put(out, run.stack != last->stack, 1);
	if (run.stack != last->stack) {
		bits_put_code(out, zigzag(run.stack - last->stack), STACK_ORDER);
		*last = (struct run_state){ run.stack };
	}
	bits_put(out, run.file != last->file, 1);
	if (run.file != last->file) {
		bits_put_code(out, run.file, FILE_ORDER);
		last->line = 0;
	}
	bits_put_code(out, zigzag(run.line - last->line), LINE_ORDER);
	bits_put_code(out, run.column, COLUMN_ORDER);
	*last = run;
	writer->written_end = writer->open_end;
}

#define ROW_AT(writer, kind, number)                                                               \
	((const struct kind##_row *)(writer)->kind##s.items.data + ((number) - 1))

static struct function_row function_of(const struct frame_writer *writer, uint32_t stack)
{
	return stack ? *ROW_AT(writer, function,
			       ROW_AT(writer, call, ROW_AT(writer, stack, stack)->call)->function)
		     : (struct function_row){ 0 };
}

static bool add_run(struct source_visitor *self, const struct source_run *run, struct error *err)
{
	struct frame_writer *writer = (struct frame_writer *)self;
	struct function_row function = function_of(writer, run->stack);

	if (run->starts_unit)
		writer->last_file = NULL;

	uint64_t path = path_of(writer, run->file);
	struct run_state state = { run->stack, (uint32_t)path + 1, run->line, run->column };
	if (path == function.path) {
		state.file = 0;
		state.line -= (uint32_t)function.line;
	}
	if (run->start != writer->open_end || memcmp(&state, &writer->open, sizeof state) != 0) {
		write_open_run(writer);
		writer->open = state;
		writer->open_start = run->start;
	}
	writer->open_end = run->end;
	if (run->end - writer->open_start > UINT32_MAX)
		return fail(err, ERR_BAD_INPUT, "one line has more than 4 GiB of code");
	return !writer->failed || fail_no_memory(err);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group_row *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static void writer_fini(struct frame_writer *writer)
{
	struct distinct *sets[] = { &writer->strings, &writer->stacks, &writer->calls,
				    &writer->functions, &writer->paths };

	for (size_t i = 0; i < COUNT_OF(sets); i++) {
		buffer_fini(&sets[i]->items);
		key_map_fini(&sets[i]->by_hash);
	}
	array_fini(&writer->groups);
	buffer_fini(&writer->runs.bytes);
}

bool frame_table_write(struct source_map *map, ZSTD_CCtx *zstd, struct buffer *out,
		       struct error *err)
{
	SCOPED(writer_fini) struct frame_writer writer = { { add_stack, add_run } };

	if (!source_map_walk(map, &writer.visitor, err))
		return false;
	write_open_run(&writer);
	end_group(&writer);
	bits_flush(&writer.runs);
	array_sort(&writer.groups, compare_groups);
	packed_table_write_array(&writer.groups, out);
	packed_table_write(buffer_bytes(&writer.stacks.items), sizeof(struct stack_row), out);
	packed_table_write(buffer_bytes(&writer.calls.items), sizeof(struct call_row), out);
	packed_table_write(buffer_bytes(&writer.functions.items), sizeof(struct function_row), out);
	packed_table_write(buffer_bytes(&writer.paths.items), sizeof(struct path_row), out);
	part_put(out, &writer.runs.bytes);
	packed_blocks_write(&writer.strings.items, zstd, out);
	return buffer_check(out, err);
}
