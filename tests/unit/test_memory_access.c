#include "base/text.h"
#include "inspector/explain/memory_access.h"
#include "tests/unit/unit.h"

#define NONE NO_REGISTER

/* The code is what llvm-mc makes of the text, or for Alpha GNU as, in the way that kernels print
 * it. */
static const struct {
	access_decoder *decode;
	const char *text, *code;
	struct memory_access expected; /* of size 0 for none */
} cases[] = {
	{ aarch64_access,
	  "ldr x1, [x2, #4088]",
	  "f947fc41",
	  { ACCESS_READ, 8, 2, NONE, 0, 0, 4088 } },
	{ aarch64_access, "ldrsh w1, [sp, #6]", "79c00fe1", { ACCESS_READ, 2, 31, NONE, 0, 0, 6 } },
	{ aarch64_access,
	  "str q0, [x3, #32]",
	  "3d800860",
	  { ACCESS_WRITE, 16, 3, NONE, 0, 0, 32 } },
	{ aarch64_access,
	  "stur w1, [x2, #-12]",
	  "b81f4041",
	  { ACCESS_WRITE, 4, 2, NONE, 0, 0, -12 } },
	{ aarch64_access, "ldr x1, [x2], #8", "f8408441", { ACCESS_READ, 8, 2, NONE, 0, 0, 0 } },
	{ aarch64_access,
	  "strb w1, [x2, #-1]!",
	  "381ffc41",
	  { ACCESS_WRITE, 1, 2, NONE, 0, 0, -1 } },
	{ aarch64_access,
	  "ldr w1, [x2, w3, sxtw #2]",
	  "b863d841",
	  { ACCESS_READ, 4, 2, 3, 2, INDEX_SIGNED_32, 0 } },
	{ aarch64_access,
	  "ldrb w1, [x2, w3, uxtw]",
	  "38634841",
	  { ACCESS_READ, 1, 2, 3, 0, INDEX_UNSIGNED_32, 0 } },
	{ aarch64_access,
	  "stp x1, x2, [x19, #-16]",
	  "a93f0a61",
	  { ACCESS_WRITE, 16, 19, NONE, 0, 0, -16 } },
	{ aarch64_access,
	  "ldp w1, w2, [x19], #8",
	  "28c10a61",
	  { ACCESS_READ, 8, 19, NONE, 0, 0, 0 } },
	{ aarch64_access, "ldaxr w1, [x4]", "885ffc81", { ACCESS_READ, 4, 4, NONE, 0, 0, 0 } },
	{ aarch64_access, "stlr x1, [x4]", "c89ffc81", { ACCESS_WRITE, 8, 4, NONE, 0, 0, 0 } },
	{ aarch64_access, "casa w1, w2, [x0]", "88e17c02", { ACCESS_UPDATE, 4, 0, NONE, 0, 0, 0 } },
	{ aarch64_access, "stadd x1, [x5]", "f82100bf", { ACCESS_UPDATE, 8, 5, NONE, 0, 0, 0 } },
	{ aarch64_access, "ldapr w1, [x5]", "b8bfc0a1", { ACCESS_READ, 4, 5, NONE, 0, 0, 0 } },
	{ aarch64_access, "add x0, x1, #8", "91002020" },
	{ aarch64_access, "ldr x0, .", "58000000" },
	{ arm_access, "ldr r1, [r2, #-20]", "e5121014", { ACCESS_READ, 4, 2, NONE, 0, 0, -20 } },
	{ arm_access, "strb r1, [r2], #1", "e4c21001", { ACCESS_WRITE, 1, 2, NONE, 0, 0, 0 } },
	{ arm_access, "ldr r1, [r2, r3, lsl #2]", "e7921103", { ACCESS_READ, 4, 2, 3, 2, 0, 0 } },
	{ arm_access, "ldrsh r1, [r4, #70]", "e1d414f6", { ACCESS_READ, 2, 4, NONE, 0, 0, 70 } },
	{ arm_access, "strd r0, r1, [r4, #8]", "e1c400f8", { ACCESS_WRITE, 8, 4, NONE, 0, 0, 8 } },
	{ arm_access, "ldrd r0, r1, [r4, r5]", "e18400d5", { ACCESS_READ, 8, 4, 5, 0, 0, 0 } },
	{ arm_access, "ldrex r1, [r6]", "e1961f9f", { ACCESS_READ, 4, 6, NONE, 0, 0, 0 } },
	{ arm_access, "mul r0, r1, r2", "e0000291" },
	{ thumb_access, "ldrh r1, [r2, #6]", "88d1", { ACCESS_READ, 2, 2, NONE, 0, 0, 6 } },
	{ thumb_access, "str r1, [r2, r3]", "50d1", { ACCESS_WRITE, 4, 2, 3, 0, 0, 0 } },
	{ thumb_access,
	  "ldr.w r8, [r9, #2000]",
	  "f8d9 87d0",
	  { ACCESS_READ, 4, 9, NONE, 0, 0, 2000 } },
	{ thumb_access, "strb r1, [r2, #-3]", "f802 1c03", { ACCESS_WRITE, 1, 2, NONE, 0, 0, -3 } },
	{ thumb_access,
	  "ldr.w r1, [r2, r3, lsl #2]",
	  "f852 1023",
	  { ACCESS_READ, 4, 2, 3, 2, 0, 0 } },
	{ thumb_access, "adds r0, r1, r2", "1888" },
	{ powerpc_access, "lwz 3, -8(31)", "807ffff8", { ACCESS_READ, 4, 31, NONE, 0, 0, -8 } },
	{ powerpc_access, "stdu 3, 16(9)", "f8690011", { ACCESS_WRITE, 8, 9, NONE, 0, 0, 16 } },
	{ powerpc_access, "lwa 3, 12(9)", "e869000e", { ACCESS_READ, 4, 9, NONE, 0, 0, 12 } },
	{ powerpc_access, "sthx 3, 4, 5", "7c642b2e", { ACCESS_WRITE, 2, 4, 5, 0, 0, 0 } },
	{ powerpc_access, "ldx 3, 4, 5", "7c64282a", { ACCESS_READ, 8, 4, 5, 0, 0, 0 } },
	{ powerpc_access, "lwarx 3, 0, 9", "7c604828", { ACCESS_READ, 4, NONE, 9, 0, 0, 0 } },
	{ powerpc_access, "stdcx. 3, 0, 9", "7c6049ad", { ACCESS_WRITE, 8, NONE, 9, 0, 0, 0 } },
	{ powerpc_access, "add 3, 4, 5", "7c642a14" },
	{ s390_access, "l %r1, 24(%r3,%r2)", "58 13 20 18", { ACCESS_READ, 4, 2, 3, 0, 0, 24 } },
	{ s390_access,
	  "stg %r1, -8(%r11)",
	  "e3 10 bf f8 ff 24",
	  { ACCESS_WRITE, 8, 11, NONE, 0, 0, -8 } },
	{ s390_access, "tm 7(%r2), 1", "91 01 20 07", { ACCESS_READ, 1, 2, NONE, 0, 0, 7 } },
	{ s390_access,
	  "mvghi 16(%r4), 0",
	  "e5 48 40 10 00 00",
	  { ACCESS_WRITE, 8, 4, NONE, 0, 0, 16 } },
	{ s390_access,
	  "laa %r1, %r3, 5000(%r2)",
	  "eb 13 23 88 01 f8",
	  { ACCESS_UPDATE, 4, 2, NONE, 0, 0, 5000 } },
	{ s390_access, "la %r1, 8(%r2)", "41 10 20 08" },
	{ mips_access, "ld $2, -16($4)", "dc82fff0", { ACCESS_READ, 8, 4, NONE, 0, 0, -16 } },
	{ mips_access, "sh $2, 6($17)", "a6220006", { ACCESS_WRITE, 2, 17, NONE, 0, 0, 6 } },
	{ mips_access, "ll $2, 0($5)", "c0a20000", { ACCESS_READ, 4, 5, NONE, 0, 0, 0 } },
	{ mips_access, "daddiu $2, $4, 8", "64820008" },
	{ sparc_access, "ldx [%i0-24], %g1", "c25e3fe8", { ACCESS_READ, 8, 24, NONE, 0, 0, -24 } },
	{ sparc_access, "stb %g1, [%o0+%l1]", "c22a0011", { ACCESS_WRITE, 1, 8, 17, 0, 0, 0 } },
	{ sparc_access, "lduh [%o2], %g1", "c2128000", { ACCESS_READ, 2, 10, NONE, 0, 0, 0 } },
	{ sparc_access, "ldstub [%o0+3], %g1", "c26a2003", { ACCESS_UPDATE, 1, 8, NONE, 0, 0, 3 } },
	{ sparc_access, "add %o0, 8, %o1", "92022008" },
	{ riscv_access, "c.ld a0, 200(a1)", "65e8", { ACCESS_READ, 8, 11, NONE, 0, 0, 200 } },
	{ riscv_access, "c.sw a0, 68(s1)", "c0e8", { ACCESS_WRITE, 4, 9, NONE, 0, 0, 68 } },
	{ riscv_access, "lhu t0, -2(t1)", "5283 ffe3", { ACCESS_READ, 2, 6, NONE, 0, 0, -2 } },
	{ riscv_access,
	  "sd t0, -1000(s2)",
	  "3c23 c059",
	  { ACCESS_WRITE, 8, 18, NONE, 0, 0, -1000 } },
	{ riscv_access,
	  "amoadd.w a0, a1, (a2)",
	  "252f 00b6",
	  { ACCESS_UPDATE, 4, 12, NONE, 0, 0, 0 } },
	{ riscv_access, "lr.d a0, (a2)", "352f 1006", { ACCESS_READ, 8, 12, NONE, 0, 0, 0 } },
	{ riscv_access, "c.addi a0, 1", "0505" },
	{ loongarch_access,
	  "ld.wu $t0, $a0, -24",
	  "2abfa08c",
	  { ACCESS_READ, 4, 4, NONE, 0, 0, -24 } },
	{ loongarch_access,
	  "st.d $t0, $s0, 2040",
	  "29dfe2ec",
	  { ACCESS_WRITE, 8, 23, NONE, 0, 0, 2040 } },
	{ loongarch_access,
	  "ldptr.w $t0, $a1, 8000",
	  "241f40ac",
	  { ACCESS_READ, 4, 5, NONE, 0, 0, 8000 } },
	{ loongarch_access, "stx.h $t0, $a0, $a2", "3814188c", { ACCESS_WRITE, 2, 4, 6, 0, 0, 0 } },
	{ loongarch_access,
	  "amadd_db.d $t0, $t1, $a3",
	  "386ab4ec",
	  { ACCESS_UPDATE, 8, 7, NONE, 0, 0, 0 } },
	{ loongarch_access, "addi.d $a0, $a0, 8", "02c02084" },
	{ alpha_access, "ldq $1, -8($16)", "a430fff8", { ACCESS_READ, 8, 16, NONE, 0, 0, -8 } },
	{ alpha_access, "stl $1, 24($9)", "b0290018", { ACCESS_WRITE, 4, 9, NONE, 0, 0, 24 } },
	{ alpha_access, "ldbu $1, 3($17)", "28310003", { ACCESS_READ, 1, 17, NONE, 0, 0, 3 } },
	{ alpha_access, "lda $1, 8($16)", "20300008" },
	{ x86_access,
	  "movups %xmm0, 16(%r12)",
	  "41 0f 11 44 24 10",
	  { ACCESS_WRITE, 16, 12, NONE, 0, 0, 16 } },
	{ x86_access,
	  "testb $1, -3(%rbx,%rcx,4)",
	  "f6 44 8b fd 01",
	  { ACCESS_READ, 1, 3, 2, 2, 0, -3 } },
	{ x86_access,
	  "lock xaddl %eax, 8(%rdi)",
	  "f0 0f c1 47 08",
	  { ACCESS_UPDATE, 4, 5, NONE, 0, 0, 8 } },
	{ x86_access, "addq 8(%rsi), %rax", "48 03 46 08", { ACCESS_READ, 8, 4, NONE, 0, 0, 8 } },
	{ x86_access, "callq *40(%rax)", "ff 50 28", { ACCESS_READ, 8, 0, NONE, 0, 0, 40 } },
	{ x86_access, "movq %gs:8(%rax), %rax", "65 48 8b 40 08" },
	{ x86_access, "movq 8(%rip), %rax", "48 8b 05 08 00 00 00" },
	{ x86_access, "leaq 8(%rax), %rax", "48 8d 40 08" },
};

static size_t decode(size_t number, size_t size_limit, struct memory_access found[ACCESSES_MAX])
{
	const char *digits = cases[number].code;
	uint8_t bytes[16];
	size_t size = 0;

	for (; *digits && size < size_limit; digits += 2 + (digits[2] == ' '))
		bytes[size++] =
			(uint8_t)(text_hex_digit(digits[0]) * 16 + text_hex_digit(digits[1]));
	return cases[number].decode(
		&(struct instruction_bytes){ BYTES(bytes, size),
					     (unsigned)strcspn(cases[number].code, " ") / 2, true },
		found);
}

static void each_form_gives_its_operand(void **state)
{
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct memory_access *expected = &cases[i].expected;
		struct memory_access found[ACCESSES_MAX];
		size_t count = decode(i, SIZE_MAX, found);

		if (count != (expected->size > 0) ||
		    (count && memcmp(found, expected, sizeof *expected) != 0))
			assert_string_equal(cases[i].text, "decoded as expected");
	}
}

static void an_instruction_that_is_cut_short_has_none(void **state)
{
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *last = strrchr(cases[i].code, ' ');
		size_t unit = strcspn(cases[i].code, " ") / 2;
		struct memory_access found[ACCESSES_MAX];

		if (decode(i, last ? (size_t)(last + 1 - cases[i].code) / (2 * unit + 1) * unit : 0,
			   found))
			assert_string_equal(cases[i].text, "decoded as expected");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_gives_its_operand),
		cmocka_unit_test(an_instruction_that_is_cut_short_has_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
