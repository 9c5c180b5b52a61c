#include "service/scan/scan_metrics.h"

#include <stdio.h>

#include "base/text.h"

struct source_label scan_metrics_archive_label(const struct scan_rules *rules, const char *path)
{
	const struct archive_rule *rule = scan_rules_archive(rules, path);
	struct source_label label;

	snprintf(label.text, sizeof label.text, "%.30s archive", rule ? rule->suffix : "other");
	for (char *c = label.text; *c; c++)
		if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			*c = '_';
	return label;
}

/* elfutils counts loose files as "file" when they are scanned, and as "files" when found. */
static struct source_label label_of(const struct scan_context *scan, const struct origin *package,
				    struct source_label loose)
{
	return package->loose
		       ? loose
		       : scan_metrics_archive_label(&scan->config->rules, package->path.text);
}

static void count_scanned(const struct scan_context *scan, const struct origin *package,
			  unsigned files)
{
	struct source_label source = label_of(scan, package, (struct source_label){ "file" });

	metrics_add(scan->metrics, files, "scanned_files_total{source=\"%s\"}", source.text);
	metrics_add(scan->metrics, (double)package->stamp.size,
		    "scanned_bytes_total{source=\"%s\"}", source.text);
}

void scan_metrics_count_file(const struct scan_context *scan, const struct origin *package)
{
	count_scanned(scan, package, 1);
}

void scan_metrics_count_elf(const struct scan_context *scan, const struct origin *package,
			    const struct elf_facts *elf)
{
	struct source_label source = label_of(scan, package, (struct source_label){ "files" });
	const struct relocation_counts *counts = &elf->relocations;
	struct metrics *metrics = scan->metrics;

	metrics_add(metrics, elf->identity.debug_grade != DEBUG_NONE,
		    "found_debuginfo_total{source=\"%s\"}", source.text);
	metrics_add(metrics, elf->identity.code_grade != CODE_NONE,
		    "found_executable_total{source=\"%s\"}", source.text);
	metrics_add(metrics, (double)counts->resolved,
		    "relinfod_relocations_total{outcome=\"resolved\"}");
	metrics_add(metrics, (double)counts->kept, "relinfod_relocations_total{outcome=\"kept\"}");
	metrics_add(metrics, (double)counts->unsupported,
		    "relinfod_relocations_total{outcome=\"unsupported\"}");
}

static void declare_kind(const struct scan_context *scan, const struct origin *example)
{
	count_scanned(scan, example, 0);
	scan_metrics_count_elf(scan, example, &(struct elf_facts){ 0 });
}

void scan_metrics_declare(const struct scan_context *scan)
{
	const struct scan_config *config = scan->config;
	struct origin example = { .loose = true };

	declare_kind(scan, &example);
	example.loose = false;
	ARRAY_FOREACH(rule, &config->rules.archives) {
		TEXT_SET(example.path.text, rule->suffix);
		declare_kind(scan, &example);
	}
	metrics_set(scan->metrics, !config->passive, "thread_count{role=\"traverse\"}");
	metrics_set(scan->metrics, !config->passive, "thread_count{role=\"groom\"}");
	metrics_set(scan->metrics, config->passive ? 0 : (double)scan->workers->config.concurrency,
		    "thread_count{role=\"scan\"}");
}
