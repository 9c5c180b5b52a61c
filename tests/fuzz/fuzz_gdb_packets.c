/* What a gdbstub, or gdb, sends: the input is the stream, and it is answered as a dump's stub
 * would. */
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>

#include "cli/debug/dump_stub.h"

enum {
	STREAM_MAX = 2048 /* so that the answers fit the socket */
};

static bool read_low_bytes(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	memset(out, 0, length);
	return address < 16 && length < 16;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct booted_kernel kernel = { .arch = { "x86_64" },
					.memory = &(struct memory_reader){ read_low_bytes } };
	struct dumped_cpu cpus[2] = { { .has_registers = true }, { .has_panicked = true } };
	struct error err;
	int ends[2];

	if (size > STREAM_MAX || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
		return 0;
	if (!fd_write(ends[0], BYTES(data, size), &err) || shutdown(ends[0], SHUT_WR) != 0 ||
	    (!dump_stub_serve(ends[1], &kernel, &(struct dumped_cpu_array){ cpus, 2 }, &err) &&
	     !*err.message))
		abort();
	close(ends[0]);
	close(ends[1]);
	return 0;
}
