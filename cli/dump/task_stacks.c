#include "cli/dump/task_stacks.h"

#include "base/key_map.h"
#include "base/text.h"

struct task_start {
	size_t stack;             /* its number in `stacks`, unless `end` is set */
	const char *end, *detail; /* why there is nothing to unwind */
};

static void place_module(const struct loaded_module *module, cJSON *placements)
{
	cJSON *sections = NULL;

	ARRAY_FOREACH(section, &module->sections) {
		if (!loaded_section_is_code(module, section) || json_get(sections, section->name))
			continue;
		if (!sections) {
			cJSON *placement = json_append_object(placements);

			json_add_build_id(placement, "build_id", &module->build_id);
			sections = cJSON_AddObjectToObject(placement, "sections");
		}
		json_add_address(sections, section->name, section->address);
	}
}

static cJSON *place_all(const struct booted_kernel *kernel, const struct loaded_modules *modules)
{
	cJSON *placements = cJSON_CreateArray(), *vmlinux = json_append_object(placements);

	json_add_build_id(vmlinux, "build_id", &kernel->build_id);
	json_add_address(vmlinux, "bias", kernel->offset);
	ARRAY_FOREACH(module, &modules->list)
		if (module->build_id.size)
			place_module(module, placements);
	return placements;
}

/* Its `end` is NULL if there are registers. */
static struct task_start find_start(const struct saved_registers *saved,
				    const struct dumped_task *task, struct registers *registers)
{
	const struct dumped_cpu *cpu = task->running_on;

	if (cpu && cpu->has_registers && (cpu->pid == ANY_PID || cpu->pid == task->pid))
		*registers = cpu->registers;
	else if (cpu || task->is_on_cpu)
		return (struct task_start){
			0, "no_registers", "it was running, and the dump has no registers for it"
		};
	else if (!task->has_stack)
		return (struct task_start){ 0, "no_stack",
					    "it has exited, and its stack is freed" };
	else if (!saved_registers_of_task(saved, task->address, registers))
		return (struct task_start){ 0, "no_registers",
					    "the registers that it saved cannot be read" };
	return (struct task_start){ 0 };
}

static bool unwind_tasks(struct task_stacks *stacks, const struct saved_registers *saved,
			 struct error *err)
{
	size_t count = 0;

	ARRAY_FOREACH(task, &stacks->tasks) {
		struct registers registers;
		struct task_start start = find_start(saved, task, &registers);

		if (!start.end) {
			if (!kernel_stacks_add(&stacks->stacks, &registers, err))
				return false;
			start.stack = count++;
		}
		if (!array_add(&stacks->starts, err, start))
			return false;
	}
	return kernel_stacks_unwind(&stacks->stacks, err);
}

bool task_stacks_read(struct dump *dump, struct kernel_data *data,
		      const struct loaded_modules *modules, bool all, struct task_stacks *stacks,
		      struct buffer *problems, struct error *err)
{
	const struct booted_kernel *kernel = data->kernel;
	struct dumped_task_array *tasks = &stacks->tasks;
	struct saved_registers saved;

	if (!saved_registers_init(&saved, data, err) ||
	    !dumped_cpus_read(dump, data, &saved, &stacks->cpus, problems, err) ||
	    !dumped_tasks_read(data, &stacks->cpus, all, tasks, problems, err))
		return false;
	if (!all && tasks->count && task_has_crashed(tasks->items))
		tasks->count = 1;
	stacks->modules = modules;
	stacks->placements = place_all(kernel, modules);
	stacks->stacks = (struct kernel_stacks){ data->question, stacks->placements, saved.arch,
						 kernel->big_endian, kernel->memory };
	kernel_data_name_vmlinux(data, NULL);
	return unwind_tasks(stacks, &saved, err);
}

void task_stacks_fini(struct task_stacks *stacks)
{
	kernel_stacks_fini(&stacks->stacks);
	cJSON_Delete(TAKE(stacks->placements));
	array_fini(&stacks->starts);
	array_fini(&stacks->tasks);
	array_fini(&stacks->cpus);
}

uint64_t task_stacks_hash(const struct task_stacks *stacks, size_t task)
{
	const struct task_start *start = &stacks->starts.items[task];
	uint64_t hash = hash_number(0, (uint8_t)stacks->tasks.items[task].state);

	if (start->end)
		return hash_text(hash, start->detail);

	const struct backtrace *trace = kernel_stacks_backtrace(&stacks->stacks, start->stack);
	ARRAY_FOREACH(frame, &trace->frames)
		hash = hash_number(hash_number(hash, frame->pc), frame->uncertain);
	return hash_text(hash, trace->end);
}

/* The dump knows which module an address is in even if nobody has that module's file. */
static void name_module(const struct loaded_modules *modules, cJSON *result)
{
	uint64_t address;

	if (json_get_text(result, "module") ||
	    !text_parse_address(json_get_text(result, "address") ?: "", &address))
		return;
	ARRAY_FOREACH(module, &modules->list) {
		if (address - module->base >= module->size)
			continue;
		cJSON_DeleteItemFromObjectCaseSensitive(result, "module");
		json_add_text(result, "module", module->name);
		if (module->build_id.size)
			continue;
		/* It was not placed, so the answer is about its neighbour. */
		cJSON_DeleteItemFromObjectCaseSensitive(result, "build_id");
		cJSON_DeleteItemFromObjectCaseSensitive(result, "error");
		cJSON_AddNullToObject(result, "build_id");
		json_add_text(result, "error", "the dump does not give this module's build id");
	}
}

bool task_stacks_describe(const struct task_stacks *stacks, size_t task, cJSON *out,
			  struct error *err)
{
	const struct dumped_task *own = &stacks->tasks.items[task];
	const struct task_start *start = &stacks->starts.items[task];
	cJSON *result;

	json_add_uint(out, "pid", own->pid);
	cJSON_AddStringToObject(out, "comm", own->comm);
	if (own->cpu < 0)
		cJSON_AddNullToObject(out, "cpu");
	else
		json_add_int(out, "cpu", own->cpu);
	cJSON_AddBoolToObject(out, "crashed", task_has_crashed(own));
	cJSON_AddBoolToObject(out, "running", own->running_on != NULL);
	json_add_text(out, "state", (char[]){ own->state, 0 });
	json_add_address(out, "address", own->address);
	if (start->end) {
		cJSON_AddArrayToObject(out, "results");
		json_add_text(out, "end", start->end);
		json_add_text(out, "end_detail", start->detail);
		return true;
	}
	if (!kernel_stacks_describe(&stacks->stacks, start->stack, out, err))
		return false;
	cJSON_ArrayForEach(result, json_get(out, "results"))
		name_module(stacks->modules, result);
	return true;
}
