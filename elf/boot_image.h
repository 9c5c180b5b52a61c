/*
 * The files that a boot loader is given, and that wrap a kernel: x86's bzImage, EFI zboot, and a
 * unified kernel image (UKI), which wraps one of the others.
 */
#pragma once

#include "base/cursor.h"

/* `head` is the start of a file; 4 KiB are enough. */
bool boot_image_has_magic(struct bytes head);

/*
 * Finds what a whole `image` with that magic wraps. The payload is at most one compressed stream,
 * which other bytes may follow.
 */
MUST_CHECK bool boot_image_find_payload(struct bytes image, struct bytes *payload,
					struct error *err);

/* The "Linux version ..." string among a kernel's `constants`, or NULL. */
const char *boot_image_find_banner(struct bytes constants);
