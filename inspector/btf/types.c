#include "inspector/btf/types.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/file.h"

/* By number, as the headers that we build with may lack the later names. */
static const char *const kind_names[] = {
	"unknown", "int",     "ptr",      "array",    "struct",   "union",  "enum",
	"fwd",     "typedef", "volatile", "const",    "restrict", "func",   "func_proto",
	"var",     "datasec", "float",    "decl_tag", "type_tag", "enum64",
};

/* libbpf 1.1 does not export btf__new_split(), and reads split BTF only from a path. */
static bool parse_split(struct bytes bytes, struct btf *base, struct btf **out, struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("btf", MFD_CLOEXEC);
	struct path path;

	if (fd < 0)
		return fail_errno(err, "cannot hold its BTF in memory");
	if (!file_write(fd, bytes, err) || !path_format(&path, err, "/proc/self/fd/%d", fd))
		return false;
	*out = btf__parse_raw_split(path.text, base);
	return true;
}

bool btf_types_new(struct bytes bytes, struct btf *base, struct btf **out, struct error *err)
{
	*out = NULL;
	libbpf_set_print(NULL);
	if (bytes.size > INT32_MAX)
		return fail(err, ERR_BAD_INPUT, "its BTF is larger than the format allows");
	if (!base)
		*out = btf__new(bytes.data, (uint32_t)bytes.size);
	else if (!parse_split(bytes, base, out, err))
		return false;
	return *out || fail(err, ERR_BAD_INPUT, "libbpf cannot read its BTF: %m");
}

void btf_types_free(struct btf *types)
{
	btf__free(types);
}

/* The strings of BTF that stands alone begin with the empty one, which split BTF inherits. */
bool btf_types_are_split(struct bytes bytes)
{
	struct cursor c = cursor_over(".BTF", bytes, bytes.size && bytes.data[0] == BTF_MAGIC >> 8);

	cursor_seek(&c, offsetof(struct btf_header, hdr_len));
	uint64_t header_size = cursor_u32(&c);
	cursor_seek(&c, offsetof(struct btf_header, str_off));
	uint64_t strings = cursor_u32(&c), strings_size = cursor_u32(&c);
	cursor_seek(&c, header_size + strings);
	return !c.failed && (!strings_size || cursor_u8(&c));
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
