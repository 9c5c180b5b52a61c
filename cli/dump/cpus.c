#include "cli/dump/cpus.h"

#include <inttypes.h>

enum {
	CPUS_MAX = 8192
};

static const struct kernel_field whole_int = { 0, 4 };

/* Addresses of variables are 0 where a kernel has none: without SMP, or without kexec. */
struct cpu_places {
	uint64_t count, offsets, panic_cpu, notes, queues;
	struct kernel_field current, idle, online, pid;
};

static bool find_places(struct kernel_data *data, struct cpu_places *at, struct error *err)
{
	const struct wanted_field fields[] = {
		{ "rq.curr", &at->current },
		{ "rq.idle", &at->idle },
		{ "rq.online", &at->online, true },
		{ "task_struct.pid", &at->pid },
	};
	bool found;

	return kernel_data_optional_variable(data, "nr_cpu_ids", &at->count, &found, err) &&
	       kernel_data_optional_variable(data, "__per_cpu_offset", &at->offsets, &found, err) &&
	       kernel_data_optional_variable(data, "panic_cpu", &at->panic_cpu, &found, err) &&
	       kernel_data_optional_variable(data, "crash_notes", &at->notes, &found, err) &&
	       kernel_data_variable(data, "runqueues", &at->queues, err) &&
	       kernel_data_fields(data, fields, COUNT_OF(fields), err);
}

static bool read_cpu(const struct booted_kernel *kernel, const struct cpu_places *at,
		     const struct saved_registers *saved, uint64_t number, struct dumped_cpu *cpu)
{
	uint64_t offset = 0, notes, online;

	if (at->offsets &&
	    !kernel_read_pointer(kernel, at->offsets + number * kernel->pointer_size, &offset))
		return false;
	cpu->has_registers = at->notes && kernel_read_pointer(kernel, at->notes, &notes) && notes &&
			     saved_registers_of_note(saved, notes + offset, &cpu->registers);
	cpu->is_offline =
		kernel_read_field(kernel, at->queues + offset, at->online, &online) && !online;
	if (!kernel_read_field(kernel, at->queues + offset, at->current, &cpu->current))
		return false;
	kernel_read_field(kernel, cpu->current, at->pid, &cpu->current_pid);
	return kernel_read_field(kernel, at->queues + offset, at->idle, &cpu->idle);
}

/*
 * kexec's notes are read from memory if they can be, as the dump's copies skip CPUs and do not say
 * which: only the pid tells. QEMU writes one for each CPU, with its number plus one for the pid.
 */
static void take_notes(struct dump *dump, const struct saved_registers *saved,
		       struct dumped_cpu_array *cpus)
{
	bool is_by_kexec = false;
	size_t taken = 0;

	ARRAY_FOREACH(cpu, cpus)
		is_by_kexec |= cpu->has_registers;
	ARRAY_FOREACH(cpu, cpus) {
		size_t number = (size_t)(cpu - cpus->items);
		uint64_t noted;

		if (!cpu->has_registers &&
		    saved_registers_of_prstatus(saved, dump_prstatus(dump, taken), &cpu->registers,
						&noted)) {
			if (!is_by_kexec && taken == number && noted == number + 1) {
				cpu->has_registers = cpu->has_numbered_note = true;
			} else if (!cpu->is_offline) {
				cpu->pid = noted;
				cpu->has_registers =
					cpu->current_pid == ANY_PID || cpu->current_pid == noted;
			}
		}
		taken += cpu->has_registers;
	}
}

bool dumped_cpus_read(struct dump *dump, struct kernel_data *data,
		      const struct saved_registers *saved, struct dumped_cpu_array *cpus,
		      struct buffer *problems, struct error *err)
{
	const struct booted_kernel *kernel = data->kernel;
	uint64_t count = 1, panic_cpu = UINT64_MAX, unread = 0;
	struct cpu_places at = { 0 };

	if (!find_places(data, &at, err))
		return false;
	if (at.count &&
	    (!kernel_read_field(kernel, at.count, whole_int, &count) || !count || count > CPUS_MAX))
		return fail(err, ERR_BAD_INPUT, "the number of CPUs is missing, or corrupt");
	if (!at.panic_cpu || !kernel_read_field(kernel, at.panic_cpu, whole_int, &panic_cpu))
		buffer_append_text(problems, "which CPU has panicked cannot be read\n");
	for (uint64_t i = 0; i < count; i++) {
		struct dumped_cpu cpu = { .current_pid = ANY_PID,
					  .has_panicked = i == panic_cpu,
					  .pid = ANY_PID };

		unread += !read_cpu(kernel, &at, saved, i, &cpu);
		array_push(cpus, cpu);
	}
	if (unread)
		buffer_printf(problems,
			      "the run queue cannot be read for %" PRIu64 " of %" PRIu64 " CPUs\n",
			      unread, count);
	take_notes(dump, saved, cpus);
	return array_check(cpus, err);
}
