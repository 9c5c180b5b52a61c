#include "cli/debug/live_guest.h"

#include <ctype.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/debug/gdb_cpus.h"

#define BANNER "Linux version "
/* The head of a note of 20 bytes, which is what the kernel asks its linker for. */
#define BUILD_ID_NOTE "\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"

enum {
	PATIENCE_MS = 20000,
	READ_MAX = 2048, /* QEMU's */
	PAGE = 4096,
	OVERLAP = 256, /* for what lies across two pages */
	ID_SIZE = 20,
	KASLR_STEP = 2 << 20,
	GAP_MAX = 4 << 20, /* between the kernel's code and its constants */
	IMAGE_MAX = 256 << 20,
	THREADS_MAX = 1024,
};

DEFINE_AUTO_FREE(struct addrinfo, freeaddrinfo)

static bool connect_to(const char *address, int *fd, struct error *err)
{
	AUTO(freeaddrinfo) struct addrinfo *found = NULL;
	const char *colon = strrchr(address, ':');
	size_t bracket = *address == '[';
	char host[256];
	uint64_t port;

	/* gdb gets it too, and would take some other texts for a command or a device. */
	if (!colon || !text_parse_decimal(colon + 1, &port) || port > UINT16_MAX ||
	    strpbrk(address, "|/ \t\r\n") || (bracket && colon[-1] != ']'))
		return fail(err, ERR_BAD_REQUEST, "expected HOST:PORT");
	text_copy(host, sizeof host, address + bracket, (size_t)(colon - address) - 2 * bracket);

	int code = getaddrinfo(*host ? host : "localhost", colon + 1,
			       &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
	if (code)
		return fail(err, ERR_NOT_FOUND, "%s", gai_strerror(code));
	for (const struct addrinfo *each = found; each; each = each->ai_next) {
		AUTO_CLOSE int opened = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

		setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
		setsockopt(opened, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ PATIENCE_MS / 1000 },
			   sizeof(struct timeval));
		if (opened >= 0 && connect(opened, each->ai_addr, each->ai_addrlen) == 0) {
			*fd = TAKE_FD(opened);
			return true;
		}
		error_set_errno(err, "cannot connect");
	}
	return false;
}

/* The reply, which lasts until the next; empty after a fault. */
static const char *ask(struct live_guest *guest, const char *request)
{
	struct error *fault = &guest->fault;

	if (fault->kind != ERR_NONE || !gdb_packet_send(&guest->channel, request, fault) ||
	    !gdb_packet_receive(&guest->channel, &guest->reply, fault))
		return "";
	/* QEMU says unasked that it has stopped the guest. */
	if (*buffer_text(&guest->reply) == 'T' &&
	    !gdb_packet_receive(&guest->channel, &guest->reply, fault))
		return "";
	return buffer_text(&guest->reply);
}

static bool read_memory(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	char request[48];

	for (size_t done = 0, part; done < length; done += part) {
		part = MIN(length - done, READ_MAX);
		snprintf(request, sizeof request, "m%" PRIx64 ",%zx", address + done, part);

		/* An error, such as E14, has an odd length. */
		const char *reply = ask((struct live_guest *)self, request);
		if (strlen(reply) != 2 * part || !text_to_bytes(reply, (uint8_t *)out + done, part))
			return false;
	}
	return true;
}

static bool take_banner(struct live_guest *guest, struct bytes window)
{
	const uint8_t *end = window.data + window.size;

	for (const uint8_t *at = window.data;
	     (at = memmem(at, (size_t)(end - at), BANNER, strlen(BANNER)));) {
		at += strlen(BANNER);

		const uint8_t *space = memchr(at, ' ', (size_t)(end - at));
		if (space && isdigit(*at)) {
			text_copy(guest->kernel.release, sizeof guest->kernel.release,
				  (const char *)at, (size_t)(space - at));
			return true;
		}
	}
	return false;
}

/* A page that starts an ELF file is a vDSO's, which has a build id of its own. */
static bool take_note(struct live_guest *guest, struct bytes window, uint64_t page)
{
	struct bytes head = BYTES_LITERAL(BUILD_ID_NOTE);
	const uint8_t *note = memmem(window.data, window.size - ID_SIZE, head.data, head.size);

	if (!note || elf_has_magic(BYTES(window.data + OVERLAP, PAGE)))
		return false;
	guest->note = page - OVERLAP + (uint64_t)(note + head.size - window.data);
	return build_id_from_bytes(BYTES(note + head.size, ID_SIZE), &guest->kernel.build_id);
}

/*
 * Reads on from the kernel's code through its constants. They hold the banner, and end with the
 * notes; before Linux 5.5, those could come first.
 */
static bool scan_from(struct live_guest *guest, uint64_t start)
{
	uint8_t window[OVERLAP + PAGE] = { 0 };
	bool has_banner = false, has_note = false;

	start -= start % PAGE;
	for (uint64_t page = start, gap = 0; page - start < IMAGE_MAX && gap < GAP_MAX;
	     page += PAGE) {
		memcpy(window, window + PAGE, OVERLAP);
		if (!read_memory(&guest->reader, page, window + OVERLAP, PAGE)) {
			if (has_banner && has_note)
				break;
			memset(window, 0, sizeof window);
			gap += PAGE;
			continue;
		}
		gap = 0;
		has_banner = has_banner || take_banner(guest, BYTES_OF(window));
		if (take_note(guest, BYTES_OF(window), page)) {
			has_note = true;
			if (has_banner)
				break;
		}
	}
	return has_banner && has_note;
}

/* With the page tables of the chosen CPU, which may lack the kernel while it runs a process. */
static bool find_through_cpu(struct live_guest *guest, const struct gdb_cpu *cpu)
{
	uint8_t registers[GDB_REGISTERS_MAX + 1][8], byte;

	for (uint64_t at = 0; at < cpu->kernel_area_size; at += KASLR_STEP)
		if (read_memory(&guest->reader, cpu->kernel_area + at, &byte, 1))
			return scan_from(guest, cpu->kernel_area + at);
	if (cpu->kernel_area ||
	    !text_to_bytes(ask(guest, "g"), registers, 8 * (cpu->register_count + 1)))
		return false;

	/* The pc may be in a module, and then the link register, two before it, may not be. */
	for (size_t back = 0; back <= 2; back += 2) {
		uint64_t address = load_uint(registers[cpu->register_count - back], 8, false);

		if (address >> 63 && scan_from(guest, address))
			return true;
	}
	return false;
}

static bool find_kernel(struct live_guest *guest, struct error *err)
{
	const char *tag =
		strstr(ask(guest, "qXfer:features:read:target.xml:0,7ff"), "<architecture>");
	AUTO_BUFFER struct buffer threads = { 0 };
	char name[32] = "", request[48] = "Hg";

	if (tag)
		sscanf(tag, "<architecture>%31[^<]", name);

	const struct gdb_cpu *cpu = gdb_cpu_find(name);
	if (!cpu)
		return fail(err, ERR_UNSUPPORTED, "its CPU, '%s', is neither x86-64 nor AArch64",
			    name);
	guest->kernel = (struct booted_kernel){ .arch = arch_name_from(cpu->name),
						.pointer_size = 8,
						.memory = &guest->reader };

	const char *part = ask(guest, "qfThreadInfo");
	for (int i = 0; i < THREADS_MAX && *part == 'm'; i++, part = ask(guest, "qsThreadInfo"))
		buffer_printf(&threads, "%s,", part + 1);

	const char *rest = threads.size ? buffer_text(&threads) : "0";
	for (int i = 0; i < THREADS_MAX && text_next_word(&rest, ",$#}*", request + 2, 32); i++) {
		ask(guest, request);
		if (find_through_cpu(guest, cpu))
			return true;
	}
	return fail(
		err, ERR_NOT_FOUND,
		"no CPU shows a Linux kernel with a build id: if it has not booted, or all were "
		"running processes, try again");
}

bool live_guest_init(struct live_guest *guest, const char *address, struct error *err)
{
	int fd;

	*guest = (struct live_guest){ { read_memory } };
	if (!connect_to(address, &fd, err))
		return fail_within(err, "--remote %s", address);
	signal(SIGPIPE, SIG_IGN);
	guest->is_connected = true;
	guest->channel = (struct gdb_channel){ fd, fd, PATIENCE_MS };
	if (find_kernel(guest, err))
		return true;
	if (guest->fault.kind != ERR_NONE)
		*err = guest->fault;
	return fail_within(err, "--remote %s", address);
}

bool live_guest_find_offset(struct live_guest *guest, const struct elf_image *vmlinux,
			    struct error *err)
{
	const struct build_id *id = &guest->kernel.build_id;

	for (uint32_t i = 0; i < vmlinux->section_count; i++) {
		const struct elf_section *section = &vmlinux->sections[i];
		const uint8_t *at =
			section->type == SHT_NOTE && section->data
				? memmem(section->data, section->size, id->data, id->size)
				: NULL;

		if (at) {
			guest->kernel.offset =
				guest->note - section->address - (uint64_t)(at - section->data);
			return true;
		}
	}
	return fail(err, ERR_BAD_INPUT, "vmlinux has no section with its build id");
}

void live_guest_fini(struct live_guest *guest)
{
	if (guest->is_connected) {
		/* QEMU wants the process named once any gdb has been attached. */
		ask(guest, "D;1");
		close(guest->channel.in);
	}
	buffer_fini(&guest->reply);
}
