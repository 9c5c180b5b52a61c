#include "inspector/btf/fields.h"

struct btf_fields btf_fields_of(const struct btf_type *type)
{
	struct btf_type *head = (struct btf_type *)type;
	uint32_t *rest = (uint32_t *)(head + 1);
	struct btf_fields fields = { .names[0] = { &head->name_off, 1 } };
	unsigned count = btf_vlen(type);

	switch (btf_kind(type)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
	case BTF_KIND_FWD:
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		fields.names[1] = (struct btf_words){ rest, count, btf_is_enum(type) ? 2 : 3 };
		break;
	case BTF_KIND_ARRAY:
		fields.ids[1] = (struct btf_words){ rest, 2, 1 };
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		fields.names[1] = (struct btf_words){ rest, count, 3 };
		fields.ids[1] = (struct btf_words){ count ? rest + 1 : rest, count, 3 };
		break;
	case BTF_KIND_DATASEC:
		fields.ids[1] = (struct btf_words){ rest, count, 3 };
		break;
	case BTF_KIND_FUNC_PROTO:
		fields.ids[0] = (struct btf_words){ &head->type, 1 };
		fields.names[1] = (struct btf_words){ rest, count, 2 };
		fields.ids[1] = (struct btf_words){ count ? rest + 1 : rest, count, 2 };
		break;
	default:
		fields.ids[0] = (struct btf_words){ &head->type, 1 };
	}
	return fields;
}
