/* OpenPGP public keys in the one form that gpgv reads. */
#pragma once

#include "base/buffer.h"

/* Appends the keys of a file, which may be binary, or text with any number of armored blocks. */
MUST_CHECK bool keyring_add(struct buffer *keyring, struct bytes file, struct error *err);
