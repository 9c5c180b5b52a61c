#include "cli/debug/drgn_dump.h"

#include <sys/param.h>
#include <sys/utsname.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/debug/tool_files.h"
#include "cli/dump/cpus.h"
#include "cli/dump/dump_file.h"

/* A dump that drgn can open as it is, is not worth a larger copy. */
#define OPTIONAL_COPY_MAX (4 * GIB)

enum {
	UTSNAME_AT = 12,
	HEAD_MAX = 16 << 20, /* QEMU writes the notes before any memory */
};

static bool mend_names(const struct booted_kernel *kernel, struct buffer *head)
{
	struct utsname names = { .sysname = "Linux", .version = "unknown" };

	if (head->size < UTSNAME_AT + sizeof names || head->data[UTSNAME_AT])
		return false;
	TEXT_SET(names.release, kernel->release);
	TEXT_SET(names.machine, kernel->arch.text);
	memcpy(head->data + UTSNAME_AT, &names, sizeof names);
	return true;
}

/* Whether it has changed any. Without the run queues, drgn is no worse off than before. */
static bool mend_pids(struct debug_target *target, struct buffer *head)
{
	const struct booted_kernel *kernel = target->data->kernel;
	AUTO_ARRAY struct dumped_cpu_array cpus = { 0 };
	AUTO_BUFFER struct buffer problems = { 0 };
	struct saved_registers saved;
	struct error ignored;
	size_t passed = 0;

	if (!saved_registers_init(&saved, target->data, &ignored) ||
	    !dumped_cpus_read(target->dump, target->data, &saved, &cpus, &problems, &ignored))
		return false;
	ARRAY_FOREACH(cpu, &cpus) {
		if (!cpu->has_numbered_note || cpu->current_pid == ANY_PID)
			continue;

		struct bytes note = dump_prstatus(target->dump, (size_t)(cpu - cpus.items));
		uint8_t *at =
			memmem(head->data + passed, head->size - passed, note.data, note.size);
		if (!at)
			break;
		store_uint(at + PRSTATUS_PID_AT, 4, kernel->big_endian, cpu->current_pid);
		passed = (size_t)(at - head->data) + note.size;
	}
	return passed;
}

static bool write_copy(struct debug_target *target, struct region file, struct bytes head,
		       struct error *err)
{
	struct region_reader rest =
		region_reader_over((struct region){ file.fd, head.size, file.size - head.size });
	AUTO_CLOSE int copy = -1;

	/* A flattened dump is a scratch copy already. */
	if (dump_is_flattened(target->dump))
		return lseek(file.fd, 0, SEEK_SET) == 0 ? fd_write(file.fd, head, err)
							: fail_errno(err, "cannot seek");
	if (!scratch_create(&target->workspace->scratch, &copy, err))
		return false;

	struct fd_writer out = fd_writer_to(copy);
	return fd_write(copy, head, err) &&
	       reader_copy(&rest.reader, UINT64_MAX, &out.writer, err) &&
	       tool_path_of_fd(copy, &target->dump_path, err);
}

bool drgn_dump_mend(struct debug_target *target, bool trusts_pids, struct error *err)
{
	int fd = dump_fd(target->dump);
	struct region file = { fd, 0, (uint64_t)lseek(fd, 0, SEEK_END) };
	AUTO_BUFFER struct buffer head = { 0 };

	if (!buffer_extend(&head, MIN(file.size, HEAD_MAX)))
		return fail_no_memory(err);
	if (!region_read(file, 0, head.data, head.size, err))
		return false;

	bool is_needed =
		dump_file_form(file) == DUMP_KDUMP && mend_names(target->data->kernel, &head);
	if (!(trusts_pids && mend_pids(target, &head)) && !is_needed)
		return true;
	if (!is_needed && !dump_is_flattened(target->dump) && file.size > OPTIONAL_COPY_MAX)
		error_set(err, ERR_LIMIT, "it is over %s", text_of_size(OPTIONAL_COPY_MAX).text);
	else if (write_copy(target, file, buffer_bytes(&head), err))
		return true;
	error_prefix(err, "the dump is not copied to TMPDIR");
	if (!is_needed)
		log_line(LOG_WARNING,
			 "%s. So this drgn gives wrong stacks for the tasks that ran, and for the"
			 " lowest pids: get 0.0.25 or later, or use relinfo vmcore",
			 err->message);
	return !is_needed;
}
