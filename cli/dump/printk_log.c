#include "cli/dump/printk_log.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	RING_BITS_MAX = 31, /* LOG_BUF_LEN_MAX */
	LOST_MAX = 1 << 16, /* records, after which we give up */
	STATE_COMMITTED = 1,
	STATE_FINALIZED = 2,
};

struct log_pass {
	struct dump *dump;
	const struct booted_kernel *kernel;
	struct buffer *out;
	uint64_t room; /* for text: a sound ring holds no more than its size */
	uint64_t lost;
	const char *missing; /* a line that VMCOREINFO lacks */
};

static uint64_t info(struct log_pass *pass, const char *key)
{
	uint64_t value = 0;

	if (!dump_info(pass->dump, key, &value) && !pass->missing)
		pass->missing = key;
	return value;
}

static struct kernel_field field(struct log_pass *pass, const char *key, uint64_t size)
{
	return (struct kernel_field){ info(pass, key), size };
}

static void append_lines(struct buffer *out, uint64_t nanoseconds, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		buffer_printf(out, "[%5" PRIu64 ".%06" PRIu64 "] ", nanoseconds / 1000000000,
			      nanoseconds % 1000000000 / 1000);
		while (line) {
			text_append_printable(out, strsep(&line, "\t"));
			buffer_append_text(out, line ? "\t" : "\n");
		}
	}
}

static bool append_record(struct log_pass *pass, uint64_t nanoseconds, uint64_t at, uint64_t length)
{
	struct memory_reader *memory = pass->kernel->memory;
	char text[UINT16_MAX + 1];

	if (length > MIN(pass->room, UINT16_MAX) || !memory->read(memory, at, text, length))
		return false;
	pass->room -= length;
	text[length] = 0;
	append_lines(pass->out, nanoseconds, text);
	return true;
}

/* Since Linux 5.10: a ring of descriptors, one of their details, and one of text. */
struct rings {
	uint64_t count_bits, descriptors, details, size_bits, data;
	uint64_t descriptor_size, detail_size;
	struct kernel_field state, begin, next, time, length;
};

static bool read_descriptor(struct log_pass *pass, const struct rings *rings, uint64_t id)
{
	const struct booted_kernel *kernel = pass->kernel;
	unsigned id_bits = 8 * kernel->pointer_size - 2;
	uint64_t index = id % (UINT64_C(1) << rings->count_bits);
	uint64_t descriptor = rings->descriptors + index * rings->descriptor_size;
	uint64_t detail = rings->details + index * rings->detail_size;
	uint64_t size = UINT64_C(1) << rings->size_bits, state, begin, next, time, length;

	if (!kernel_read_field(kernel, descriptor, rings->state, &state) ||
	    !kernel_read_field(kernel, descriptor, rings->begin, &begin) ||
	    !kernel_read_field(kernel, descriptor, rings->next, &next) ||
	    !kernel_read_field(kernel, detail, rings->time, &time) ||
	    !kernel_read_field(kernel, detail, rings->length, &length) ||
	    state % (UINT64_C(1) << id_bits) != id)
		return false;
	/* The others are being written, or were overwritten. */
	if (state >> id_bits != STATE_COMMITTED && state >> id_bits != STATE_FINALIZED)
		return true;
	/* An odd position means no block: 3 for an empty line, 1 for want of room. */
	if (begin & 1)
		return begin == 1 || append_record(pass, time, 0, 0);

	/*
	 * A block that would wrap lies at the start instead. Only newer kernels let one end where
	 * the ring does. Each begins with its id.
	 */
	uint64_t start = begin % size, end = (next - 1) % size + 1;
	start = (start < end ? start : 0) + kernel->pointer_size;
	return start <= end &&
	       append_record(pass, time, rings->data + start, MIN(length, end - start));
}

static bool read_rings(struct log_pass *pass)
{
	const struct booted_kernel *kernel = pass->kernel;
	uint64_t word = kernel->pointer_size, id_mask = UINT64_MAX >> (66 - 8 * word);
	uint64_t descriptors = info(pass, "OFFSET(printk_ringbuffer.desc_ring)");
	uint64_t texts = info(pass, "OFFSET(printk_ringbuffer.text_data_ring)");
	uint64_t block = info(pass, "OFFSET(prb_desc.text_blk_lpos)"), buffer, head, tail;
	struct rings rings = {
		.descriptor_size = info(pass, "SIZE(prb_desc)"),
		.detail_size = info(pass, "SIZE(printk_info)"),
		.state = field(pass, "OFFSET(prb_desc.state_var)", word),
		.begin = { block + info(pass, "OFFSET(prb_data_blk_lpos.begin)"), word },
		.next = { block + info(pass, "OFFSET(prb_data_blk_lpos.next)"), word },
		.time = field(pass, "OFFSET(printk_info.ts_nsec)", 8),
		.length = field(pass, "OFFSET(printk_info.text_len)", 2),
	};
	const struct {
		uint64_t ring;
		struct kernel_field field;
		uint64_t *value;
	} heads[] = {
		{ descriptors, field(pass, "OFFSET(prb_desc_ring.count_bits)", 4),
		  &rings.count_bits },
		{ descriptors, field(pass, "OFFSET(prb_desc_ring.descs)", word),
		  &rings.descriptors },
		{ descriptors, field(pass, "OFFSET(prb_desc_ring.infos)", word), &rings.details },
		{ descriptors, field(pass, "OFFSET(prb_desc_ring.head_id)", word), &head },
		{ descriptors, field(pass, "OFFSET(prb_desc_ring.tail_id)", word), &tail },
		{ texts, field(pass, "OFFSET(prb_data_ring.size_bits)", 4), &rings.size_bits },
		{ texts, field(pass, "OFFSET(prb_data_ring.data)", word), &rings.data },
	};

	if (pass->missing || !kernel_read_pointer(kernel, info(pass, "SYMBOL(prb)"), &buffer))
		return false;
	for (size_t i = 0; i < COUNT_OF(heads); i++)
		if (!kernel_read_field(kernel, buffer + heads[i].ring, heads[i].field,
				       heads[i].value))
			return false;

	uint64_t count = ((head - tail) & id_mask) + 1;
	if (rings.size_bits > RING_BITS_MAX || rings.count_bits > rings.size_bits ||
	    count > UINT64_C(1) << rings.count_bits)
		return false;
	pass->room = UINT64_C(1) << rings.size_bits;
	for (uint64_t i = 0; i < count && pass->lost < LOST_MAX; i++)
		pass->lost += !read_descriptor(pass, &rings, (tail + i) & id_mask);
	return true;
}

/* Linux 3.5 to 5.9: records one after another, of which an empty one means the buffer's end. */
static bool read_records(struct log_pass *pass)
{
	const struct booted_kernel *kernel = pass->kernel;
	const struct kernel_field number = { 0, 4 };
	/* The struct got its present name in Linux 3.11, which is after RHEL 7's. */
	static const char *const keys[][4] = {
		{ "SIZE(printk_log)", "OFFSET(printk_log.ts_nsec)", "OFFSET(printk_log.len)",
		  "OFFSET(printk_log.text_len)" },
		{ "SIZE(log)", "OFFSET(log.ts_nsec)", "OFFSET(log.len)", "OFFSET(log.text_len)" },
	};
	uint64_t buffer, size, at, end;
	const char *const *key = keys[dump_info(pass->dump, "SIZE(log)", &size)];
	uint64_t head_size = info(pass, key[0]);
	struct kernel_field time_field = field(pass, key[1], 8);
	struct kernel_field step_field = field(pass, key[2], 2);
	struct kernel_field length_field = field(pass, key[3], 2);

	if (!kernel_read_pointer(kernel, info(pass, "SYMBOL(log_buf)"), &buffer) ||
	    !kernel_read_field(kernel, info(pass, "SYMBOL(log_buf_len)"), number, &size) ||
	    !kernel_read_field(kernel, info(pass, "SYMBOL(log_first_idx)"), number, &at) ||
	    !kernel_read_field(kernel, info(pass, "SYMBOL(log_next_idx)"), number, &end) ||
	    pass->missing)
		return false;
	pass->room = size;
	for (bool has_wrapped = false; at != end;) {
		uint64_t step, time, length;

		if (at >= size || (has_wrapped && at > end) ||
		    !kernel_read_field(kernel, buffer + at, step_field, &step) ||
		    (!step && has_wrapped)) {
			pass->lost = LOST_MAX;
			break;
		}
		if (step && (!kernel_read_field(kernel, buffer + at, time_field, &time) ||
			     !kernel_read_field(kernel, buffer + at, length_field, &length) ||
			     !append_record(pass, time, buffer + at + head_size, length)))
			pass->lost++;
		has_wrapped |= !step;
		at = step ? at + step : 0;
	}
	return true;
}

bool printk_log_read(struct dump *dump, struct buffer *log, struct buffer *problems,
		     struct error *err)
{
	struct log_pass pass = { dump, dump_kernel(dump), log };
	uint64_t unused;

	if (!(dump_info(dump, "SYMBOL(log_buf)", &unused) ? read_records : read_rings)(&pass) ||
	    (pass.lost && !log->size))
		return pass.missing
			       ? fail(err, ERR_UNSUPPORTED,
				      "the log cannot be found: VMCOREINFO has no %s", pass.missing)
			       : fail(err, ERR_BAD_INPUT,
				      "the log's buffer is missing from the dump, or corrupt");
	if (pass.lost >= LOST_MAX)
		buffer_append_text(problems, "the end of the log cannot be read\n");
	else if (pass.lost)
		buffer_printf(problems, "%" PRIu64 " of the log's records cannot be read\n",
			      pass.lost);
	return buffer_check(log, err);
}
