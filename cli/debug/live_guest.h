/* A running kernel behind a gdbstub, such as QEMU's. It is paused from the moment we connect. */
#pragma once

#include "cli/debug/gdb_packets.h"
#include "cli/dump/booted_kernel.h"
#include "elf/image.h"

/* It must not be moved. A zeroed struct may be finished. */
struct live_guest {
	struct memory_reader reader;
	struct booted_kernel kernel; /* its `offset` is set by live_guest_find_offset() */
	struct error fault;          /* of the connection; reads fail from then on */

	/* The rest is private. */
	bool is_connected;
	struct gdb_channel channel;
	struct buffer reply;
	uint64_t note; /* the address of the kernel's build id */
};

/* Connects to HOST:PORT or :PORT, and finds the kernel's release and build id in its memory. */
MUST_CHECK bool live_guest_init(struct live_guest *guest, const char *address, struct error *err);

/* Lets the guest run again. An exec() instead hangs up, and leaves it paused for the next debugger.
 */
void live_guest_fini(struct live_guest *guest);

MUST_CHECK bool live_guest_find_offset(struct live_guest *guest, const struct elf_image *vmlinux,
				       struct error *err);
