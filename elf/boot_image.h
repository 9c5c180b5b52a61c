/*
 * The files that a boot loader is given, and that wrap a kernel: x86's bzImage, EFI zboot, and a
 * unified kernel image (UKI), which wraps one of the others.
 */
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"

/* `head` is the start of a file; 4 KiB are enough. */
bool boot_image_has_magic(struct bytes head);

/*
 * Finds what a whole `image` with that magic wraps. The payload is at most one compressed stream,
 * which other bytes may follow.
 */
MUST_CHECK bool boot_image_find_payload(struct bytes image, struct bytes *payload,
					struct error *err);

/* Copies the release from the banner among a kernel's `constants`, if there is one. */
void boot_image_find_release(struct bytes constants, char *release, size_t capacity);

/* For a kernel that is no ELF file, such as arm64's Image, of Linux 5.12 or later. */
bool boot_image_find_build_id(struct bytes raw, struct build_id *id);
