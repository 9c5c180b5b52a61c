#include "cli/dump/saved_registers.h"

#include "base/cursor.h"
#include "base/text.h"

enum {
	PRSTATUS_REGISTERS_AT = 112,
	SLOTS_MAX = 33,
	NOTE_HEAD_SIZE = 20, /* with the name "CORE" */
	/* What a slot may hold but a general register. */
	PC = NO_REGISTER + 1,
	OTHER = NO_REGISTER,
};

struct register_places {
	const char *name;
	const struct arch *arch;
	/* With `frame`, the switch pushes that struct, and `pc` and `fp` are its members. */
	const char *frame, *pc, *fp, *sp;
	size_t slot_count;
	uint8_t slots[SLOTS_MAX]; /* the DWARF number of each of pr_reg */
};

static const struct register_places cpus[] = {
	{ "x86_64",
	  &arch_x86_64,
	  "inactive_task_frame",
	  "inactive_task_frame.ret_addr",
	  "inactive_task_frame.bp",
	  "task_struct.thread.sp",
	  20,
	  { 15, 14, 13, 12, 6, 3, 11, 10, 9, 8, 0, 2, 1, 4, 5, OTHER, PC, OTHER, OTHER, 7 } },
	{ "aarch64",
	  &arch_aarch64,
	  "",
	  "task_struct.thread.cpu_context.pc",
	  "task_struct.thread.cpu_context.fp",
	  "task_struct.thread.cpu_context.sp",
	  33,
	  { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
	    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC } },
};

bool saved_registers_init(struct saved_registers *saved, struct kernel_data *data,
			  struct error *err)
{
	const struct register_places *places = cpus;

	while (!text_equal(places->name, data->kernel->arch.text))
		if (++places == cpus + COUNT_OF(cpus))
			return fail(err, ERR_UNSUPPORTED,
				    "they are read only for x86_64 and aarch64, not for %s",
				    data->kernel->arch.text);
	*saved = (struct saved_registers){ places->arch, data->kernel, places };

	const struct wanted_field wanted[] = {
		{ places->frame, &saved->frame, !*places->frame },
		{ places->pc, &saved->pc },
		{ places->fp, &saved->fp },
		{ places->sp, &saved->sp },
	};
	return kernel_data_fields(data, wanted, COUNT_OF(wanted), err);
}

bool saved_registers_of_task(const struct saved_registers *saved, uint64_t task,
			     struct registers *out)
{
	uint64_t sp, fp;

	*out = (struct registers){ 0 };
	if (!kernel_read_field(saved->kernel, task, saved->sp, &sp))
		return false;

	uint64_t holder = saved->frame.size ? sp : task;
	if (!kernel_read_field(saved->kernel, holder, saved->pc, &out->pc) ||
	    !kernel_read_field(saved->kernel, holder, saved->fp, &fp))
		return false;
	register_set(out, saved->arch->frames.sp, sp + saved->frame.size);
	register_set(out, saved->arch->frames.fp, fp);
	return true;
}

bool saved_registers_of_prstatus(const struct saved_registers *saved, struct bytes prstatus,
				 struct registers *out, uint64_t *pid)
{
	struct cursor c = cursor_over("PRSTATUS", prstatus, saved->kernel->big_endian);

	*out = (struct registers){ .interrupted = true };
	cursor_seek(&c, PRSTATUS_PID_AT);
	*pid = cursor_u32(&c);
	cursor_seek(&c, PRSTATUS_REGISTERS_AT);
	for (size_t i = 0; i < saved->places->slot_count; i++) {
		uint64_t value = cursor_u64(&c);
		unsigned slot = saved->places->slots[i];

		if (slot == PC)
			out->pc = value;
		else if (slot != OTHER)
			register_set(out, slot, value);
	}
	return !c.failed;
}

bool saved_registers_of_note(const struct saved_registers *saved, uint64_t note,
			     struct registers *out)
{
	uint8_t bytes[NOTE_HEAD_SIZE + PRSTATUS_REGISTERS_AT + 8 * SLOTS_MAX];
	size_t size = PRSTATUS_REGISTERS_AT + 8 * saved->places->slot_count;
	struct memory_reader *memory = saved->kernel->memory;
	uint64_t pid;

	return memory->read(memory, note, bytes, NOTE_HEAD_SIZE + size) &&
	       load_uint(bytes + 8, 4, saved->kernel->big_endian) == NT_PRSTATUS &&
	       memcmp(bytes + 12, "CORE", sizeof "CORE") == 0 &&
	       saved_registers_of_prstatus(saved, BYTES(bytes + NOTE_HEAD_SIZE, size), out, &pid);
}
