/*
 * Which of the files that a scan does not index are worth telling the operator about. Each function
 * gives the reason to list, or NULL for an ordinary file.
 */
#pragma once

#include "inspector/file_format.h"
#include "inspector/identity.h"

/* For an ELF file with no build id. */
const char *left_out_elf_reason(const char *path, const struct identity *identity);

/* For a file that was read neither as ELF nor as an archive. */
const char *left_out_file_reason(const char *path, enum file_format format);

/* Whether the name alone says that it is a kernel, a module or a debug file. */
bool name_promises_elf(const char *path);

/* The same for a boot image, of which most kinds have no magic number of their own. */
bool name_promises_boot_image(const char *path, uint64_t size);
