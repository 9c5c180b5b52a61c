/* Any file, as a scan first meets it: its format, and what is left once it has been unwrapped. */
#include "tests/fuzz/fuzz.h"

#include "elf/boot_image.h"
#include "elf/module_file.h"
#include "inspector/file_format.h"
#include "tests/fuzz/allocation_limit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(spool_fini) struct spool file = spool_in(&fuzz_workspace.scratch);
	SCOPED(format_probe_fini) struct format_probe probe = { 0 };
	struct bytes_reader in = bytes_reader_over(BYTES(data, size));
	struct build_id id;
	struct error err;
	char release[16];

	/* A spool has slack after its bytes, which would hide a read past them. */
	boot_image_find_build_id(in.rest, &id);
	boot_image_find_release(in.rest, release, sizeof release);
	if (format_probe_init(&probe, &in.reader, &err) &&
	    module_file_load(&probe.reader, size, true, &fuzz_workspace.limits, &file, &err) &&
	    file.size > fuzz_workspace.limits.member_size)
		abort();
	return 0;
}
