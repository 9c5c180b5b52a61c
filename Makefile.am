# One non-recursive build. The lists of files are in sources.am.

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) $(CORE_CFLAGS) $(SERVER_CFLAGS) \
	$(DUMP_CFLAGS)
# Callbacks have the parameters that their type gives them, and tables leave out trailing zeros.
AM_CFLAGS = -std=gnu17 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-unused-parameter -Wno-missing-field-initializers \
	$(WERROR) $(SANITIZER)
AM_LDFLAGS = -Wl,--as-needed

include sources.am

bin_PROGRAMS = relinfod relinfo
# libcore is everything up to service/, which both programs use.
noinst_LIBRARIES = libcore.a libserver.a
nodist_libserver_a_SOURCES = embedded.c
CLEANFILES = embedded.c $(completion_DATA)

core_link = libcore.a $(CORE_LIBS) -lm
relinfo_LDADD = $(core_link) $(DUMP_LIBS)
relinfod_SOURCES = server/main.c
relinfod_LDADD = libserver.a $(core_link) $(SERVER_LIBS)

# The unit tests, and a program that the integration tests run.
LDADD = $(relinfod_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS = $(unit_tests) tests/support/inspector/compare_index \
	tests/support/inspector/compare_types
TESTS = $(unit_tests)

# The integration tests that need no more than debian/control lists without a profile or as
# <!nocheck>. tests/integration/debian/test_packaging.py runs them in a root that has just that.
packagers_tests = \
	cli/test_client_http.py cli/test_relinfo_relocate.py cli/test_vmcore.py \
	indexer/test_debug_names.py indexer/test_xz_blocks.py \
	inspector/test_address_index.py inspector/test_crafted_sharing.py \
	inspector/test_kernel_diff.py inspector/test_kernel_log.py inspector/test_oops.py \
	inspector/test_oops_builds.py inspector/test_oops_functions.py inspector/test_sframe.py \
	inspector/test_type_abis.py inspector/test_type_diff.py inspector/test_type_routes.py \
	inspector/test_unwind_kernels.py \
	relocator/test_relocation_properties.py relocator/test_relocation_types.py \
	relocator/test_relocator_faults.py \
	server/test_finding.py server/test_limits.py server/test_logs.py server/test_metadata.py \
	server/test_openapi.py server/test_serving.py \
	service/test_index_damage.py service/test_search.py service/test_upstream_client.py \
	worker/test_open_files.py worker/test_workers.py

.PHONY: test-programs
test-programs: $(check_PROGRAMS)

check-local: $(bin_PROGRAMS) $(check_PROGRAMS)
	cd $(srcdir) && RELINFOD_BUILD=$(abs_builddir) $(PYTHON) -B -m pytest -m 'not slow' \
		$(packagers_tests:%=tests/integration/%)

man_MANS = docs/relinfod.8 docs/relinfo.1
dist_pkgdata_DATA = tools/gdb-relative-sources.py
completiondir = $(datadir)/bash-completion/completions
completion_DATA = relinfo.bash relinfod.bash

$(completion_DATA): deploy/completion.bash
	$(AM_V_GEN)cp $< $@

EXTRA_DIST = Containerfile LICENSE README.md run .clang-format .clang-tidy .dockerignore setup.cfg \
	eslint.config.js package.json package-lock.json tsconfig.json \
	.ci debian demo deploy docs server/openapi tests tools web

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

embedded.c: tools/embed sources.am $(embedded_files)
	$(AM_V_GEN)(cd $(srcdir) && tools/embed $(embedded_files)) >$@.new && mv $@.new $@

# For ./run fuzz, whose build is made with clang.
fuzz_%: tests/fuzz/fuzz_%.c tests/fuzz/mapping_guard.c libserver.a libcore.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -Wl,--wrap=mapping_init -o $@ $^ $(relinfod_LDADD) \
		$(LIBS)

fuzz_answers: cli/client/exchange.o cli/client/refusal.o cli/fields.o cli/merge.o \
	cli/result_printer.o cli/sframe_printer.o cli/types/diff_printer.o \
	cli/types/layout_printer.o cli/types/list_printers.o cli/types/phrases.o

fuzz_gdb_packets: cli/debug/dump_stub.o cli/debug/gdb_cpus.o cli/debug/gdb_packets.o

fuzz_report: cli/fields.o cli/oops/kernel_paths.o cli/oops/machine_printer.o \
	cli/oops/report_page.o cli/oops/report_printer.o cli/oops/source_printer.o \
	cli/oops/stacks_printer.o cli/oops/trace_printer.o

fuzz_dump: cli/dump/booted_kernel.o cli/dump/cpus.o cli/dump/dump_file.o cli/dump/loaded_modules.o \
	cli/dump/printk_log.o cli/dump/saved_registers.o cli/dump/tasks.o
