#include "inspector/btf/btf_file.h"

#include "base/text.h"
#include "inspector/btf/make/from_dwarf.h"
#include "inspector/btf/relocate.h"
#include "inspector/btf/types.h"
#include "inspector/debug_pair.h"

struct subject {
	const struct derived_request *request;
	struct debug_pair pair;
	const struct identity *identity;
	struct bytes own, own_base; /* .BTF and .BTF.base; or empty */

	struct build_id kernel;
	struct btf *base;      /* the kernel's, as it is served; or NULL */
	bool base_is_own;      /* not made from DWARF; it may still be too new for our libbpf */
	struct error baseless; /* why a module has none */
};

static void subject_fini(struct subject *subject)
{
	btf_types_free(subject->base);
}

static struct bytes contents_of(const struct debug_pair *pair, const char *section)
{
	const struct debug_file *holder = debug_pair_holder(pair, section);

	return holder ? elf_section_bytes(elf_find_section(&holder->image, section)) : NO_BYTES;
}

static bool is_lasting(const struct error *err)
{
	return !error_is_transient(err) && err->kind != ERR_TIMED_OUT && err->kind != ERR_CRASHED;
}

static bool read_checked(struct bytes bytes, const struct btf *base, struct btf **out,
			 struct error *err)
{
	return btf_types_new(bytes, base, out, err) && btf_types_check(*out, base, err);
}

static bool read_base(struct subject *subject, struct error *err)
{
	const struct derived_request *request = subject->request;
	SCOPED(derived_file_fini) struct derived_file kernel = { 0 };
	AUTO(btf_types_free) struct btf *base = NULL;
	struct identity found = { request->kernel };

	if (!request->get_base)
		return fail(err, ERR_BAD_REQUEST, "%s is not a kernel", subject->identity->name);
	if (!found.build_id.size && !*subject->identity->release)
		return fail(err, ERR_NOT_FOUND, "it does not name its release");
	if ((!found.build_id.size &&
	     !catalog_find_kernel(request->catalog, subject->identity, &found, err)) ||
	    !request->get_base(request, &found.build_id, &kernel, err))
		return false;
	subject->base_is_own = text_equal(kernel.note.source, "btf");
	if (!read_checked(buffer_bytes(&kernel.contents), NULL, &base, err))
		return fail_within(err, "kernel %s", build_id_format(&found.build_id).text);
	if (!btf_types_suit(base, &debug_pair_best(&subject->pair)->image))
		return fail(err, ERR_BAD_REQUEST,
			    "kernel %s has another byte order or pointer size",
			    build_id_format(&found.build_id).text);
	subject->kernel = found.build_id;
	subject->base = TAKE(base);
	return true;
}

/* A module goes without a base only if there is no such kernel, or no BTF of it can be read. */
static bool find_base(struct subject *subject, struct error *err)
{
	struct error *why = &subject->baseless;

	if (read_base(subject, why))
		return true;
	if (why->kind == ERR_BAD_INPUT ||
	    (why->kind == ERR_NOT_FOUND && !subject->request->kernel.size))
		return true;
	*err = *why;
	return fail_within(err, "the BTF of %s builds on its kernel's", subject->identity->name);
}

static bool take_as_it_is(const struct subject *subject, struct derived_file *out,
			  struct error *err)
{
	buffer_append(&out->contents, subject->own.data, subject->own.size);
	return buffer_check(&out->contents, err);
}

static bool take_split(const struct subject *subject, struct derived_file *out, struct error *err)
{
	AUTO(btf_types_free) struct btf *types = NULL;

	if (!subject->base && (subject->base_is_own || subject->baseless.kind == ERR_NOT_FOUND)) {
		derived_note_warn(&out->note,
				  "it is split BTF, and its kernel's is not at hand: %s",
				  subject->baseless.message);
		return take_as_it_is(subject, out, err);
	}
	if (!subject->base_is_own)
		return fail(err, ERR_BAD_INPUT,
			    "it builds on the kernel's own .BTF, which is missing");
	if (!read_checked(subject->own, subject->base, &types, err))
		return fail_within(err, "it does not fit the BTF of kernel %s",
				   build_id_format(&subject->kernel).text);
	return take_as_it_is(subject, out, err);
}

static bool take_relocated(const struct subject *subject, struct derived_file *out,
			   struct error *err)
{
	AUTO(btf_types_free) struct btf *own_base = NULL, *types = NULL;

	if (!subject->base)
		return fail(err, ERR_BAD_INPUT,
			    "it builds on .BTF.base, and so needs its kernel: %s",
			    subject->baseless.message);
	return read_checked(subject->own_base, NULL, &own_base, err) &&
	       read_checked(subject->own, own_base, &types, err) &&
	       btf_relocate(types, btf_types_last_id(own_base), subject->base, &out->contents, err);
}

/* It is not parsed, so that kinds which are newer than our libbpf pass. */
static bool take_own(const struct subject *subject, struct derived_file *out, struct error *err)
{
	if (!btf_types_have_header(subject->own))
		return fail(err, ERR_BAD_INPUT, "it is cut short, or its header is malformed");
	if (subject->own_base.size)
		return take_relocated(subject, out, err);
	return btf_types_are_split(subject->own) ? take_split(subject, out, err)
						 : take_as_it_is(subject, out, err);
}

static bool make_from_dwarf(const struct subject *subject, struct derived_file *out,
			    struct error *err)
{
	struct debug_file *file = debug_pair_best(&subject->pair);

	if (file->identity.debug_grade != DEBUG_FULL)
		return fail(err, ERR_NOT_FOUND,
			    "%s has no %s.BTF, and no DWARF to make it from%s%s",
			    subject->identity->name, subject->own.size ? "usable " : "",
			    *out->note.warning ? ": " : "", out->note.warning);
	if (subject->baseless.kind != ERR_NONE && !subject->base)
		derived_note_warn(&out->note, "it is whole BTF, not split on its kernel's: %s",
				  subject->baseless.message);
	return btf_from_dwarf(file, subject->request->catalog, subject->base, out, err);
}

bool btf_file_make(const struct derived_request *request, struct derived_file *out,
		   struct error *err)
{
	SCOPED(subject_fini) struct subject subject = { request };
	const struct debug_pair *pair = &subject.pair;

	if (!debug_pair_open(request->catalog, &request->id, &subject.pair, err))
		return false;
	subject.identity = &(pair->executable ?: pair->debuginfo)->identity;
	subject.own = contents_of(pair, ".BTF");
	subject.own_base = contents_of(pair, ".BTF.base");

	bool needs_base = btf_types_have_header(subject.own)
				  ? subject.own_base.size || btf_types_are_split(subject.own)
				  : subject.identity->kind == KIND_MODULE ||
					    (request->kernel.size && subject.identity->relocatable);
	if (needs_base && !find_base(&subject, err))
		return false;
	out->note = (struct derived_note){ "btf", .base = subject.kernel };
	if (subject.own.size && take_own(&subject, out, err))
		return true;
	if (subject.own.size && !is_lasting(err))
		return false;
	out->note = (struct derived_note){ "dwarf", .base = subject.kernel };
	if (subject.own.size)
		derived_note_warn(&out->note, "its own .BTF is not used: %s", err->message);
	else if (!pair->executable && elf_find_section(&pair->debuginfo->image, ".BTF"))
		derived_note_warn(&out->note,
				  "its own .BTF is only in its executable, which is missing");
	return make_from_dwarf(&subject, out, err);
}
