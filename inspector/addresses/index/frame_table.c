#include "inspector/addresses/index/frame_table.h"

#include "inspector/addresses/index/address_index.h"
#include "inspector/addresses/index/frame_rows.h"
#include "inspector/packed/blocks.h"

struct frame_table {
	struct debug_file *file;
	struct packed_table groups, stacks, calls, functions, paths;
	struct bytes runs;
	struct packed_blocks strings;
};

/* A field of the row that `number` names, which is not 0. */
#define FIELD(table, kind, number, field)                                                          \
	PACKED_FIELD(&(table)->kind##s, (number) - 1, struct kind##_row, field)

static void table_fini(void *attachment)
{
	struct frame_table *table = attachment;

	packed_blocks_fini(&table->strings);
}

static bool table_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct frame_table *table = attachment;
	struct address_index *index;

	if (!address_index_of(file, &index, err))
		return false;

	struct cursor c = cursor_over("the address index", index->parts[PART_FRAMES], false);
	table->file = file;
	packed_table_open(&table->groups, &c, sizeof(struct group_row));
	packed_table_open(&table->stacks, &c, sizeof(struct stack_row));
	packed_table_open(&table->calls, &c, sizeof(struct call_row));
	packed_table_open(&table->functions, &c, sizeof(struct function_row));
	packed_table_open(&table->paths, &c, sizeof(struct path_row));
	table->runs = part_next(&c);
	if (!packed_blocks_open(&table->strings, &c, index->zstd, err))
		return false;
	return !c.failed || address_index_reject(file, err);
}

bool frame_table_of(struct debug_file *file, struct frame_table **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct frame_table), table_init,
						     table_fini };

	return debug_file_attachment(file, &type, NULL, (void **)out, err);
}

static bool find_run(const struct frame_table *table, uint64_t address, struct run_state *found)
{
	uint32_t group = packed_table_count_up_to(&table->groups, address);

	if (!group)
		return false;

	struct bit_reader in = { table->runs, FIELD(table, group, group, first_bit) };
	struct run_state run = { .stack = (uint32_t)FIELD(table, group, group, stack) };
	uint64_t offset = address - FIELD(table, group, group, address);
	uint32_t length;

	for (unsigned i = 0; i < RUNS_PER_GROUP && (length = bits_next_code(&in, LENGTH_ORDER));
	     i++, offset -= length) {
		if (bits_next_flag(&in))
			run = (struct run_state){ run.stack +
						  unzigzag(bits_next_code(&in, STACK_ORDER)) };
		if (bits_next_flag(&in))
			run = (struct run_state){ run.stack, bits_next_code(&in, FILE_ORDER) };
		run.line += unzigzag(bits_next_code(&in, LINE_ORDER));
		run.column = bits_next_code(&in, COLUMN_ORDER);
		if (offset < length) {
			*found = run;
			return true;
		}
	}
	return false;
}

static const char *string_at(struct frame_table *table, uint64_t string)
{
	return string ? packed_blocks_string(&table->strings, string - 1) : NULL;
}

static const char *path_at(struct frame_table *table, uint64_t path)
{
	return path ? string_at(table, FIELD(table, path, path, text)) : NULL;
}

static struct source_frame innermost_position(struct frame_table *table, struct run_state run)
{
	uint64_t path = run.file ? run.file - 1 : 0;

	if (run.stack && !run.file) {
		uint64_t function =
			FIELD(table, call, FIELD(table, stack, run.stack, call), function);

		path = FIELD(table, function, function, path);
		run.line += (uint32_t)FIELD(table, function, function, line);
	}
	return (struct source_frame){ .file = path_at(table, path),
				      .line = run.line,
				      .column = run.column };
}

bool frame_table_find(struct frame_table *table, uint64_t address, struct source_frames *frames,
		      struct error *err)
{
	struct run_state run;
	size_t count = 1;

	frames->count = 0;
	frames->split_problem = NULL;
	if (!find_run(table, address, &run))
		return true;
	frames->items[0] = innermost_position(table, run);

	uint64_t stack = run.stack;
	while (stack && stack <= table->stacks.count) {
		struct source_frame *frame = &frames->items[count - 1];
		uint64_t call = FIELD(table, stack, stack, call);
		uint64_t function = FIELD(table, call, call, function);

		frame->function = string_at(table, FIELD(table, function, function, name));
		frame->linkage_name =
			string_at(table, FIELD(table, function, function, linkage_name));
		stack = FIELD(table, stack, stack, caller);
		if (!stack || count == COUNT_OF(frames->items))
			break;
		frames->items[count++] = (struct source_frame){
			.file = path_at(table, FIELD(table, call, call, path)),
			.line = (uint32_t)FIELD(table, call, call, line),
			.column = (uint32_t)FIELD(table, call, call, column),
		};
	}
	if (stack || table->strings.damaged)
		return address_index_reject(table->file, err);
	frames->count = count;
	return true;
}
