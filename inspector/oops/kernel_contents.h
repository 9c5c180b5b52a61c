/*
 * All that is read of a vmlinux's or a module's own bytes to tell its build. Its address index has
 * them. Where a debug file was split from them, they come from its executable in the catalog.
 */
#pragma once

#include "inspector/addresses/resolver.h"

enum {
	CODE_WINDOW_MAX = 192
};

struct code_window {
	uint64_t address; /* the file's */
	size_t size;
	uint8_t bytes[CODE_WINDOW_MAX];
	/* False outside the section, and where a relocation or a table of patches applies. */
	bool is_fixed[CODE_WINDOW_MAX];
};

/* Fills a window, whose address and size are set, from `section`. False if no file has its code. */
MUST_CHECK bool kernel_contents_code(const struct resolver *resolver,
				     const struct elf_section *section, struct code_window *window);

/* The "Linux version ..." of a vmlinux, which the file owns; or NULL. */
const char *kernel_contents_banner(const struct resolver *resolver);

/* Whether a module says that it was built with its kernel. */
bool kernel_contents_in_tree(const struct resolver *resolver);
