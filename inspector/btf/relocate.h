/*
 * A module that is built outside its kernel's tree may carry .BTF.base: the names and sizes of the
 * kernel's types that it uses. Its .BTF builds on that, and the kernel moves it onto its own BTF as
 * it loads the module. This does the same, as btf__relocate() does from libbpf 1.5 on.
 */
#pragma once

#include "base/buffer.h"

struct btf;

/*
 * Appends split BTF on `kernel`. `types` holds those of .BTF.base, up to `last_base_id`, and then
 * the module's. Both have passed btf_types_check(). ERR_BAD_INPUT if the kernel lacks a type.
 */
MUST_CHECK bool btf_relocate(const struct btf *types, uint32_t last_base_id, struct btf *kernel,
			     struct buffer *out, struct error *err);
