#include "inspector/btf/types.h"

#include <bpf/libbpf.h>
#include <errno.h>

#include "base/cursor.h"
#include "inspector/btf/fields.h"

/* By number, as the headers that we build with may lack the later names. */
static const char *const kind_names[] = {
	"unknown", "int",     "ptr",      "array",    "struct",   "union",  "enum",
	"fwd",     "typedef", "volatile", "const",    "restrict", "func",   "func_proto",
	"var",     "datasec", "float",    "decl_tag", "type_tag", "enum64",
};

struct btf_parts {
	bool big_endian;
	struct bytes types, strings;
};

static struct bytes read_part(struct cursor *c, uint64_t header_size, size_t field)
{
	cursor_seek(c, field);

	uint64_t offset = cursor_u32(c), size = cursor_u32(c);
	cursor_seek(c, header_size + offset);
	return BYTES(cursor_bytes(c, size), size);
}

static bool read_parts(struct bytes bytes, struct btf_parts *parts)
{
	struct cursor c = cursor_over(".BTF", bytes, bytes.size && bytes.data[0] == BTF_MAGIC >> 8);
	bool has_magic = cursor_u16(&c) == BTF_MAGIC;

	cursor_seek(&c, offsetof(struct btf_header, hdr_len));

	uint64_t header_size = cursor_u32(&c);
	parts->big_endian = c.big_endian;
	parts->types = read_part(&c, header_size, offsetof(struct btf_header, type_off));
	parts->strings = read_part(&c, header_size, offsetof(struct btf_header, str_off));
	return has_magic && !c.failed;
}

/*
 * libbpf 1.1 reads split BTF only from a path, and a worker can open none. But its ids and string
 * offsets continue those of its base, so the two together are ordinary BTF.
 */
static bool join(const struct btf *base, struct bytes split, struct buffer *joined,
		 struct error *err)
{
	uint32_t base_size;
	const void *base_data = btf__raw_data(base, &base_size);
	struct btf_parts first, second;

	if (!base_data)
		return fail_no_memory(err);
	if (!read_parts(BYTES(base_data, base_size), &first) || !read_parts(split, &second))
		return fail(err, ERR_BAD_INPUT, "its BTF has a malformed header");
	if (first.big_endian != second.big_endian)
		return fail(err, ERR_BAD_INPUT, "its BTF is not in the byte order of its base");

	uint64_t types = first.types.size + second.types.size;
	const uint64_t fields[] = { sizeof(struct btf_header), 0, types, types,
				    first.strings.size + second.strings.size };
	const struct bytes parts[] = { first.types, second.types, first.strings, second.strings };
	uint8_t field[4];

	buffer_append(joined, split.data, offsetof(struct btf_header, hdr_len));
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		store_uint(field, sizeof field, first.big_endian, fields[i]);
		buffer_append(joined, field, sizeof field);
	}
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		buffer_append(joined, parts[i].data, parts[i].size);
	return buffer_check(joined, err);
}

bool btf_types_new(struct bytes bytes, const struct btf *base, struct btf **out, struct error *err)
{
	AUTO_BUFFER struct buffer joined = { 0 };

	*out = NULL;
	libbpf_set_print(NULL);
	if (base && !join(base, bytes, &joined, err))
		return false;
	if (base)
		bytes = buffer_bytes(&joined);
	if (bytes.size > INT32_MAX)
		return fail(err, ERR_BAD_INPUT, "its BTF is larger than the format allows");
	*out = btf__new(bytes.data, (uint32_t)bytes.size);
	return *out || fail(err, errno == ENOMEM ? ERR_NO_MEMORY : ERR_BAD_INPUT,
			    "libbpf cannot read its BTF: %m");
}

void btf_types_free(struct btf *types)
{
	btf__free(types);
}

/* pahole's strings share no tails, so each name starts after a NUL. */
static bool is_name(const struct btf *types, uint32_t offset, bool must_start_string)
{
	return btf__name_by_offset(types, offset) &&
	       (!offset || !must_start_string || !*btf__name_by_offset(types, offset - 1));
}

static bool is_sound(const struct btf *types, uint32_t id, bool is_split)
{
	const struct btf_type *type = btf__type_by_id(types, id);

	if ((uintptr_t)type % sizeof(uint32_t))
		return false;

	struct btf_fields fields = btf_fields_of(type);
	BTF_FOREACH_WORD(word, fields.ids)
	if (*word >= btf__type_cnt(types))
		return false;
	BTF_FOREACH_WORD(word, fields.names)
	if (!is_name(types, *word, is_split))
		return false;
	return !btf_is_func(type) || btf_is_func_proto(btf__type_by_id(types, type->type));
}

bool btf_types_check(const struct btf *types, const struct btf *base, struct error *err)
{
	for (uint32_t id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(types); id++)
		if (!is_sound(types, id, base))
			return fail(err, ERR_BAD_INPUT, "BTF type %u has a wrong name or reference",
				    id);
	return true;
}

bool btf_types_suit(const struct btf *types, const struct elf_image *image)
{
	size_t pointer_size = btf__pointer_size(types);

	return (btf__endianness(types) == BTF_BIG_ENDIAN) == image->big_endian &&
	       (!pointer_size || pointer_size == elf_word_size(image));
}

bool btf_types_append_raw(struct btf *types, bool big_endian, struct buffer *out, struct error *err)
{
	uint32_t size;

	btf__set_endianness(types, big_endian ? BTF_BIG_ENDIAN : BTF_LITTLE_ENDIAN);

	const void *data = btf__raw_data(types, &size);
	if (!data)
		return fail_no_memory(err);
	buffer_append(out, data, size);
	return buffer_check(out, err);
}

bool btf_types_have_header(struct bytes bytes)
{
	return read_parts(bytes, &(struct btf_parts){ 0 });
}

/* The strings of BTF that stands alone begin with the empty one, which split BTF inherits. */
bool btf_types_are_split(struct bytes bytes)
{
	struct btf_parts parts;

	return read_parts(bytes, &parts) && (!parts.strings.size || parts.strings.data[0]);
}

uint32_t btf_types_last_id(const struct btf *types)
{
	return types ? btf__type_cnt(types) - 1 : BTF_MAX_TYPE;
}

struct btf_type_name btf_types_name(const struct btf *types, uint32_t id)
{
	const void *found = types && id ? btf__type_by_id(types, id) : NULL;
	struct btf_type type;

	if (!found)
		return (struct btf_type_name){ 0 };
	/* libbpf accepts a header whose size leaves the types misaligned. */
	memcpy(&type, found, sizeof type);

	unsigned kind = btf_kind(&type);
	const char *name = btf__name_by_offset(types, type.name_off);
	return (struct btf_type_name){ kind_names[kind < COUNT_OF(kind_names) ? kind : 0],
				       name ? name : "" };
}
