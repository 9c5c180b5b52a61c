#include "cli/debug/kdump_header.h"

#include <sys/utsname.h>

#include "base/text.h"
#include "cli/debug/tool_files.h"
#include "cli/dump/dump_file.h"

enum {
	UTSNAME_AT = 12
};

bool kdump_header_complete(struct dump *dump, const struct workspace *workspace, struct path *path,
			   struct error *err)
{
	const struct booted_kernel *kernel = dump_kernel(dump);
	struct region file = { dump_fd(dump), 0, (uint64_t)lseek(dump_fd(dump), 0, SEEK_END) };
	struct region_reader in = region_reader_over(file);
	AUTO_CLOSE int copy = -1;
	struct utsname names;

	if (dump_file_form(file) != DUMP_KDUMP ||
	    !region_read(file, UTSNAME_AT, &names, sizeof names, err) || *names.sysname)
		return true;
	/* A flattened dump is a scratch copy already. */
	if (!dump_is_flattened(dump)) {
		if (!scratch_create(&workspace->scratch, &copy, err))
			return false;

		struct fd_writer out = fd_writer_to(copy);
		if (!reader_copy(&in.reader, file.size, &out.writer, err) ||
		    !tool_path_of_fd(copy, path, err))
			return fail_within(err, "copying the dump to TMPDIR");
		file.fd = copy;
	}
	names = (struct utsname){ .sysname = "Linux", .version = "unknown" };
	text_copy(names.release, sizeof names.release, kernel->release, SIZE_MAX);
	text_copy(names.machine, sizeof names.machine, kernel->arch.text, SIZE_MAX);
	return pwrite(file.fd, &names, sizeof names, UTSNAME_AT) == sizeof names ||
	       fail_errno(err, "cannot write to TMPDIR");
}
