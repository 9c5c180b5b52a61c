#include "inspector/oops/report.h"

#include "base/text.h"

const char *report_kind_name(enum report_kind kind)
{
	static const char *const names[] = {
		[REPORT_TRACE] = "trace",
		[REPORT_OOPS] = "oops",
		[REPORT_PANIC] = "panic",
		[REPORT_WARNING] = "warning",
		[REPORT_BUG] = "bug",
		[REPORT_KASAN] = "kasan",
		[REPORT_KFENCE] = "kfence",
		[REPORT_KCSAN] = "kcsan",
		[REPORT_KMSAN] = "kmsan",
		[REPORT_UBSAN] = "ubsan",
		[REPORT_KMEMLEAK] = "kmemleak",
		[REPORT_LOCKDEP] = "lockdep",
		[REPORT_HUNG_TASK] = "hung_task",
		[REPORT_RCU_STALL] = "rcu_stall",
		[REPORT_LOCKUP] = "lockup",
		[REPORT_OUT_OF_MEMORY] = "out_of_memory",
		[REPORT_SYSRQ] = "sysrq",
	};

	return names[kind];
}

bool report_kind_is_sanitizer(enum report_kind kind)
{
	return kind >= REPORT_KASAN && kind <= REPORT_UBSAN;
}

bool report_kind_is_stall(enum report_kind kind)
{
	return kind == REPORT_RCU_STALL || kind == REPORT_LOCKUP;
}

struct logged_code report_code(const struct log_report *report, const struct elf_image *image)
{
	struct logged_code code = report->code;

	if (!report->little_endian_code && (image ? image->big_endian : report->big_endian))
		return code;
	for (size_t i = 0; i < code.size; i++)
		code.bytes[i] = report->code.bytes[i ^ (code.unit - 1U)];
	return code;
}

const struct logged_register *report_register(const struct log_report *report, const char *name)
{
	ARRAY_FOREACH(known, &report->registers)
		if (text_equal(known->name, name))
			return known;
	return NULL;
}
