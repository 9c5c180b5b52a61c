#include "cli/dump/tasks.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/key_map.h"

enum {
	FAULTS_SHOWN = 10,
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_NOLOAD = 0x400,
};

struct task_reader {
	const struct booted_kernel *kernel;
	const struct dumped_cpu_array *cpus;
	bool all;
	struct kernel_field pid, comm, state, exit_state, stack, cpu, on_cpu;
	struct kernel_field processes, signal, thread_head, thread_node;
	struct key_map seen;
	struct dumped_task_array *tasks;
	struct buffer *problems;
	size_t faults;
	size_t threads_listed;
};

static void task_reader_fini(struct task_reader *reader)
{
	key_map_fini(&reader->seen);
}

static bool find_fields(struct kernel_data *data, struct task_reader *r, struct error *err)
{
	const struct wanted_field wanted[] = {
		{ "task_struct.pid", &r->pid },
		{ "task_struct.comm", &r->comm },
		{ "task_struct.__state task_struct.state", &r->state },
		{ "task_struct.exit_state", &r->exit_state },
		{ "task_struct.stack", &r->stack },
		{ "task_struct.cpu task_struct.thread_info.cpu", &r->cpu, true },
		{ "task_struct.on_cpu", &r->on_cpu, true },
		{ "task_struct.tasks", &r->processes },
		{ "task_struct.signal", &r->signal },
		{ "task_struct.thread_node", &r->thread_node },
		{ "signal_struct.thread_head", &r->thread_head },
	};

	return kernel_data_fields(data, wanted, COUNT_OF(wanted), err);
}

static void note_fault(struct task_reader *reader, const struct error *fault)
{
	if (reader->faults++ < FAULTS_SHOWN)
		buffer_printf(reader->problems, "%s\n", fault->message);
}

/* As /proc/PID/stat has it: by the highest bit that it reports. */
static char state_letter(uint64_t state)
{
	static const char letters[] = "SDTtXZP";

	if ((state & TASK_UNINTERRUPTIBLE) && (state & TASK_NOLOAD))
		return 'I';
	for (size_t bit = strlen(letters); bit--;)
		if (state >> bit & 1)
			return letters[bit];
	/* What remains is new, waking or frozen. */
	return state ? 'D' : 'R';
}

static bool add_task(struct task_reader *reader, uint64_t address,
		     const struct dumped_cpu *running_on, int64_t cpu, struct error *err)
{
	const struct booted_kernel *kernel = reader->kernel;
	struct dumped_task task = { address, .cpu = cpu, .running_on = running_on };
	uint64_t state, exit_state, stack, value;
	struct error fault;

	if (!address || key_map_find(&reader->seen, address))
		return true;
	if (!key_map_put(&reader->seen, address, 0, err))
		return false;
	if (!kernel_read_field(kernel, address, reader->pid, &task.pid) ||
	    !kernel_read_field(kernel, address, reader->state, &state) ||
	    !kernel_read_field(kernel, address, reader->exit_state, &exit_state) ||
	    !kernel_read_field(kernel, address, reader->stack, &stack) ||
	    !kernel_read_text(kernel, address + reader->comm.offset, task.comm,
			      MIN(sizeof task.comm, reader->comm.size + 1))) {
		error_set(&fault, ERR_BAD_INPUT, "the task at 0x%" PRIx64 " cannot be read",
			  address);
		note_fault(reader, &fault);
		return true;
	}
	/* Before Linux 4.14, the state of a task that has exited was today's bit for parked. */
	task.state = state_letter(exit_state ?: state);
	task.has_stack = stack;
	task.is_on_cpu = kernel_read_field(kernel, address, reader->on_cpu, &value) && value;
	if (cpu < 0 && kernel_read_field(kernel, address, reader->cpu, &value))
		task.cpu = (uint32_t)value;
	/* Run queues lie high in memory, so a truncated dump loses them first. */
	if (task.is_on_cpu && (uint64_t)task.cpu < reader->cpus->count &&
	    !reader->cpus->items[task.cpu].current)
		task.running_on = &reader->cpus->items[task.cpu];
	return (!reader->all && !task.running_on) || array_add(reader->tasks, err, task);
}

static bool add_process(struct task_reader *reader, uint64_t leader, struct error *err)
{
	AUTO_ARRAY struct kernel_addresses links = { 0 };
	struct error fault;
	uint64_t signal;

	if (!add_task(reader, leader, NULL, -1, err))
		return false;
	/* A thread is in one list. Lists that share them could be read over and over. */
	if (reader->threads_listed > reader->seen.count) {
		error_set(&fault, ERR_BAD_INPUT,
			  "lists of threads overlap, so that of the task at 0x%" PRIx64
			  " is not read",
			  leader);
		note_fault(reader, &fault);
		return true;
	}
	if (kernel_read_field(reader->kernel, leader, reader->signal, &signal)
		    ? !kernel_read_list(reader->kernel, signal + reader->thread_head.offset, &links,
					&fault)
		    : !fail(&fault, ERR_BAD_INPUT, "its head cannot be read")) {
		error_prefix(&fault, "the list of threads of the task at 0x%" PRIx64 " is broken",
			     leader);
		note_fault(reader, &fault);
	}
	reader->threads_listed += links.count;
	ARRAY_FOREACH(link, &links)
		if (!add_task(reader, *link - reader->thread_node.offset, NULL, -1, err))
			return false;
	return array_check(&links, err);
}

static bool add_processes(struct task_reader *reader, struct kernel_data *data, struct error *err)
{
	AUTO_ARRAY struct kernel_addresses links = { 0 };
	struct error fault;
	uint64_t first;

	if (!kernel_data_variable(data, "init_task", &first, err) ||
	    !add_task(reader, first, NULL, -1, err))
		return false;
	if (!kernel_read_list(reader->kernel, first + reader->processes.offset, &links, &fault)) {
		error_prefix(&fault, "the list of tasks is broken, so some may be missing");
		note_fault(reader, &fault);
	}
	ARRAY_FOREACH(link, &links)
		if (!add_process(reader, *link - reader->processes.offset, err))
			return false;
	return array_check(&links, err);
}

static int compare_tasks(const void *left, const void *right)
{
	const struct dumped_task *a = left, *b = right;

	if (task_has_crashed(a) != task_has_crashed(b))
		return task_has_crashed(a) ? -1 : 1;
	if (!a->running_on != !b->running_on)
		return a->running_on ? -1 : 1;
	if (!a->running_on && a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return COMPARE(a->cpu, b->cpu);
}

bool dumped_tasks_read(struct kernel_data *data, const struct dumped_cpu_array *cpus, bool all,
		       struct dumped_task_array *tasks, struct buffer *problems, struct error *err)
{
	SCOPED(task_reader_fini)
	struct task_reader reader = { data->kernel, cpus, all, .tasks = tasks,
				      .problems = problems };
	bool needs_list = all;

	if (!find_fields(data, &reader, err))
		return false;
	ARRAY_FOREACH(cpu, cpus) {
		int64_t number = cpu - cpus->items;

		needs_list |= !cpu->current;
		/* Room is kept for CPUs that were never started. */
		if (cpu->is_offline && !cpu->has_panicked && cpu->current == cpu->idle)
			continue;
		if (!add_task(&reader, cpu->current, cpu, number, err) ||
		    !add_task(&reader, cpu->idle, NULL, number, err))
			return false;
	}
	if (needs_list && !add_processes(&reader, data, err))
		return false;
	if (reader.faults > FAULTS_SHOWN)
		buffer_printf(problems, "%zu more tasks or lists of threads cannot be read\n",
			      reader.faults - FAULTS_SHOWN);
	array_sort(tasks, compare_tasks);
	return true;
}
