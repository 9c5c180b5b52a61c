#include "inspector/oops/register_dump.h"

#include "inspector/oops/register_rows.h"

enum {
	REGISTERS_MAX = 96
};

static void add_register(struct log_report *report, const struct logged_register *read)
{
	const struct logged_register *known = report_register(report, read->name);

	if (known)
		report->interleaved |= known->value != read->value;
	else if (report->registers.count < REGISTERS_MAX)
		array_push(&report->registers, *read);
}

bool register_dump_read(struct register_dump *dump, struct log_report *report, const char *message,
			const struct line_head *head)
{
	size_t count = report->registers.count;
	struct register_row row;

	if (!dump->skips_code && code_rows_read(&dump->code, message))
		return true;
	dump->skips_code = dump->skips_code && !register_row_read(head, NULL, &row);
	dump->cpu = dump->cpu ?: cpu_format_of_line(head);
	if (dump->closed ||
	    !register_row_read(head, count ? &report->registers.items[count - 1] : NULL, &row))
		return false;
	for (size_t i = 0; i < row.count; i++)
		add_register(report, &row.items[i]);
	report->is_64_bit |= row.is_64_bit;
	return true;
}

bool register_dump_bare_pc(const struct register_dump *dump, const struct line_head *head,
			   uint64_t *address)
{
	struct line_fields fields;

	if (dump->closed || !dump->cpu || !dump->cpu->pc_line ||
	    !line_matches(head, dump->cpu->pc_line, &fields))
		return false;
	*address = fields.address;
	return true;
}

void register_dump_close(struct register_dump *dump, const struct log_report *report,
			 bool with_code)
{
	bool has_begun = report->registers.count || dump->code.state != CODE_AWAITED;

	dump->closed |= with_code || has_begun;
	if (with_code && (!has_begun || (dump->cpu && dump->cpu->code_follows_pc)))
		dump->code.state = CODE_ENDED;
}

void register_dump_pass_over(struct register_dump *dump, const struct log_report *report)
{
	if (report->registers.count && dump->cpu && dump->cpu->code_follows_pc)
		dump->closed = dump->skips_code = true;
	else
		register_dump_close(dump, report, true);
}

void register_dump_finish(const struct register_dump *dump, struct log_report *report)
{
	const struct cpu_format *cpu = dump->cpu;
	const struct logged_register *msr = report_register(report, "msr");

	if (cpu) {
		report->is_64_bit |= cpu->only_64_bit;
		report->arch = report->is_64_bit && cpu->arch_64 ? cpu->arch_64 : cpu->arch;
		report->little_endian_code = cpu->little_endian_code;
		/* PowerPC runs in either order, and says which in the lowest bit of its MSR. */
		report->big_endian = cpu->big_endian && !(msr && msr->value & 1);
	}
	if (!cpu && report->pc_entry == NO_INDEX)
		report->registers.count = 0; /* they may be a device's */
	if (report->interleaved) {
		report->pc_entry = NO_INDEX;
		report->registers.count = 0;
	} else {
		report->code = code_rows_result(&dump->code, report->has_fault_address);
	}
}
