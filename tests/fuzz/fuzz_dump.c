/*
 * What relinfo itself reads of a crash dump. The input is a file, for the checks of its form. It is
 * also memory from address 0, which starts with lines of KEY=NUMBER that stand for VMCOREINFO and
 * for vmlinux. libkdumpfile is left out, as it is not built for fuzzing.
 */
#include <stdio.h>

#include "base/text.h"
#include "cli/dump/dump_file.h"
#include "cli/dump/loaded_modules.h"
#include "cli/dump/printk_log.h"
#include "cli/dump/tasks.h"
#include "tests/fuzz/fuzz.h"

enum {
	LINES_SIZE = 2048,
	READS_MAX = 20000, /* a real dump may hold millions of records */
};

struct dump {
	struct memory_reader reader;
	struct booted_kernel kernel;
	struct bytes memory;
	char lines[LINES_SIZE];
	unsigned reads;
};

static bool read_memory(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	struct dump *dump = (struct dump *)self;

	return ++dump->reads < READS_MAX && range_fits(address, length, dump->memory.size) &&
	       memcpy(out, dump->memory.data + address, length);
}

struct booted_kernel *dump_kernel(struct dump *dump)
{
	return &dump->kernel;
}

bool dump_info(struct dump *dump, const char *key, uint64_t *value)
{
	char start[128];

	snprintf(start, sizeof start, "\n%.*s=", (int)strcspn(key, " "), key);

	const char *line = strstr(dump->lines, start);
	if (line)
		*value = strtoull(line + strlen(start), NULL, 0);
	return line;
}

struct bytes dump_prstatus(struct dump *dump, size_t nth)
{
	return nth < dump->memory.size ? BYTES(dump->memory.data + nth, dump->memory.size - nth)
				       : NO_BYTES;
}

bool kernel_data_optional_variable(struct kernel_data *data, const char *name, uint64_t *address,
				   bool *found, struct error *err)
{
	*found = dump_info((struct dump *)data->kernel->memory, name, address);
	return true;
}

bool kernel_data_variable(struct kernel_data *data, const char *name, uint64_t *address,
			  struct error *err)
{
	return dump_info((struct dump *)data->kernel->memory, name, address) ||
	       fail(err, ERR_NOT_FOUND, "no %s", name);
}

/* A member's number is its offset times 256, plus its size. */
bool kernel_data_fields(struct kernel_data *data, const struct wanted_field *wanted, size_t count,
			struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t number = 8;

		dump_info((struct dump *)data->kernel->memory, wanted[i].paths, &number);
		*wanted[i].field = (struct kernel_field){ number >> 8, number & 255 };
	}
	return true;
}

static void check_file(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int in = fuzz_file(data, size).fd, out = fuzz_file(data, 0).fd;
	struct region file = { in, 0, size };
	AUTO_ARRAY struct lost_range_array lost = { 0 };
	enum dump_form form = dump_file_form(file);
	struct kdump_header header;
	struct error err;
	uint64_t kept;
	bool is_whole;

	if (form == DUMP_FLATTENED && dump_file_rearrange(file, out, &is_whole, &err)) {
		file = (struct region){ out, 0, (uint64_t)lseek(out, 0, SEEK_END) };
		form = dump_file_form(file);
	}
	if (form == DUMP_ELF && !dump_file_check_elf(file, &header.arch, &lost, &err) &&
	    err.kind != ERR_BAD_INPUT)
		abort();
	if (form == DUMP_KDUMP && dump_file_kdump_header(file, &header, &err) &&
	    dump_file_check_kdump(file, &header, size % 64, &kept, &err) && kept > size % 64)
		abort();
}

static void read_tasks(struct dump *dump, struct kernel_data *data, struct buffer *problems)
{
	AUTO_ARRAY struct dumped_cpu_array cpus = { 0 };
	AUTO_ARRAY struct dumped_task_array tasks = { 0 };
	struct saved_registers saved;
	struct registers registers;
	struct error err;

	if (saved_registers_init(&saved, data, &err) &&
	    dumped_cpus_read(dump, data, &saved, &cpus, problems, &err) &&
	    dumped_tasks_read(data, &cpus, true, &tasks, problems, &err))
		ARRAY_FOREACH(task, &tasks)
			saved_registers_of_task(&saved, task->address, &registers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dump dump = { { read_memory }, .memory = BYTES(data, size) };
	SCOPED(loaded_modules_fini) struct loaded_modules modules = { 0 };
	AUTO_BUFFER struct buffer log = { 0 }, problems = { 0 };
	struct kernel_data variables = { NULL, &dump.kernel };
	struct error err;

	check_file(data, size);
	text_copy(dump.lines, sizeof dump.lines, (const char *)data, size);
	dump.kernel = (struct booted_kernel){
		.arch = arch_name_from(size & 1 ? "arm64" : "amd64"),
		.pointer_size = size & 2 ? 4 : 8,
		.big_endian = size & 4,
		.memory = &dump.reader,
	};
	/* No text of the dump's may steer the terminal. */
	if (printk_log_read(&dump, &log, &problems, &err) && strchr(buffer_text(&log), '\033'))
		abort();
	dump.reads = 0;
	if (!loaded_modules_read(&variables, &modules, &err))
		abort();
	dump.reads = 0;
	read_tasks(&dump, &variables, &problems);
	return 0;
}
