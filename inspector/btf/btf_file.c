#include "inspector/btf/btf_file.h"

#include "inspector/debug_pair.h"

bool btf_file_make(const struct derived_request *request, struct derived_file *out,
		   struct error *err)
{
	struct debug_file *holder;
	struct debug_pair pair;

	if (!debug_pair_open(request->catalog, &request->id, &pair, err) ||
	    !debug_pair_require(&pair, ".BTF", &holder, err))
		return false;

	struct bytes own = elf_section_bytes(elf_find_section(&holder->image, ".BTF"));
	out->note = (struct derived_note){ "btf" };
	buffer_append(&out->contents, own.data, own.size);
	return true;
}
