#include "cli/debug/dump_stub.h"

#include <sys/param.h>

#include "base/text.h"
#include "cli/debug/gdb_cpus.h"
#include "cli/debug/gdb_packets.h"

enum {
	PAGE = 4096
};

struct stub {
	const struct booted_kernel *kernel;
	const struct dumped_cpu_array *cpus;
	size_t chosen; /* the index of a CPU, whose thread has the next number */
};

/* gdb asks again for what a short answer leaves out. */
static void answer_memory(const struct stub *stub, const char *range, struct buffer *reply)
{
	struct memory_reader *memory = stub->kernel->memory;
	uint8_t bytes[PAGE];
	char *comma;
	uint64_t address = strtoull(range, &comma, 16);
	size_t size = MIN(strtoull(comma + !!*comma, NULL, 16), PAGE - address % PAGE);

	if (memory->read(memory, address, bytes, size))
		gdb_hex_append(reply, BYTES(bytes, size));
	else
		buffer_append_text(reply, "E0e");
}

static void append_register(const struct stub *stub, uint64_t value, bool is_known,
			    struct buffer *reply)
{
	uint8_t bytes[sizeof value];

	store_uint(bytes, sizeof bytes, stub->kernel->big_endian, value);
	if (is_known)
		gdb_hex_append(reply, BYTES_OF(bytes));
	else
		buffer_append_text(reply, "xxxxxxxxxxxxxxxx");
}

/* gdb cannot do without a pc, so one that is not known is 0. */
static void answer_registers(const struct stub *stub, struct buffer *reply)
{
	const struct gdb_cpu *layout = gdb_cpu_find(stub->kernel->arch.text);
	const struct dumped_cpu *cpu = &stub->cpus->items[stub->chosen];
	const struct registers *registers = &cpu->registers;

	for (size_t i = 0; i < layout->register_count; i++)
		append_register(stub, registers->values[layout->registers[i]],
				cpu->has_registers &&
					register_known(registers, layout->registers[i]),
				reply);
	append_register(stub, cpu->has_registers ? registers->pc : 0, true, reply);
}

static bool find_thread(const struct stub *stub, const char *text, size_t *index)
{
	uint64_t number;

	if (!text_parse_address(text, &number) || number - 1 >= stub->cpus->count)
		return false;
	*index = number - 1;
	return true;
}

static void describe_thread(const struct stub *stub, size_t index, struct buffer *reply)
{
	const struct dumped_cpu *cpu = &stub->cpus->items[index];
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_printf(&text, "CPU %zu%s%s", index, cpu->has_panicked ? ", panicked" : "",
		      cpu->has_registers ? "" : ", no registers");
	gdb_hex_append(reply, buffer_bytes(&text));
}

/* An empty reply says that the request is not known. */
static void answer(struct stub *stub, const char *request, struct buffer *reply)
{
	size_t index;

	if (*request == 'm') {
		answer_memory(stub, request + 1, reply);
	} else if (*request == 'g') {
		answer_registers(stub, reply);
	} else if (*request && strchr("?cCsS", *request)) {
		buffer_printf(reply, "T00thread:%zx;", stub->chosen + 1);
	} else if (*request && strchr("GMPXZ", *request)) {
		buffer_append_text(reply, "E1e"); /* EROFS */
	} else if (*request && strchr("DHT", *request)) {
		if (text_starts_with(request, "Hg"))
			find_thread(stub, request + 2, &stub->chosen);
		buffer_append_text(reply, "OK");
	} else if (text_equal(request, "qfThreadInfo")) {
		for (size_t i = 0; i < stub->cpus->count; i++)
			buffer_printf(reply, "%c%zx", i ? ',' : 'm', i + 1);
	} else if (text_equal(request, "qsThreadInfo")) {
		buffer_append_text(reply, "l");
	} else if (text_starts_with(request, "qThreadExtraInfo,") &&
		   find_thread(stub, strchr(request, ',') + 1, &index)) {
		describe_thread(stub, index, reply);
	} else if (text_starts_with(request, "qSupported")) {
		buffer_printf(reply, "PacketSize=%x", 2 * PAGE);
	} else if (text_starts_with(request, "qAttached")) {
		buffer_append_text(reply, "1");
	}
}

bool dump_stub_serve(int fd, const struct booted_kernel *kernel,
		     const struct dumped_cpu_array *cpus, struct error *err)
{
	AUTO_BUFFER struct buffer request = { 0 }, reply = { 0 };
	struct gdb_channel channel = { fd, fd, -1 };
	struct stub stub = { kernel, cpus };

	ARRAY_FOREACH(cpu, cpus)
		if (cpu->has_panicked)
			stub.chosen = (size_t)(cpu - cpus->items);
	while (gdb_packet_receive(&channel, &request, err)) {
		buffer_truncate(&reply, 0);
		answer(&stub, buffer_text(&request), &reply);
		if (!buffer_check(&reply, err) ||
		    !gdb_packet_send(&channel, buffer_text(&reply), err))
			return false;
	}
	return err->kind == ERR_NOT_FOUND;
}
