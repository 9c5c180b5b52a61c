#include "server/scan/scan_metrics.h"

#include <stdio.h>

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
static struct source_label label_of(const struct server *server, const struct package *package,
				    struct source_label loose)
{
	return package->loose ? loose
			      : scan_metrics_archive_label(&server->options->rules, package->path);
}

static void count_scanned(struct server *server, const struct package *package, unsigned files)
{
	struct source_label source = label_of(server, package, (struct source_label){ "file" });

	metrics_add(&server->metrics, files, "scanned_files_total{source=\"%s\"}", source.text);
	metrics_add(&server->metrics, (double)package->stamp.size,
		    "scanned_bytes_total{source=\"%s\"}", source.text);
}

void scan_metrics_count_file(struct server *server, const struct package *package)
{
	count_scanned(server, package, 1);
}

void scan_metrics_count_elf(struct server *server, const struct package *package,
			    const struct elf_facts *elf)
{
	struct source_label source = label_of(server, package, (struct source_label){ "files" });
	const struct relocation_counts *counts = &elf->relocations;
	struct metrics *metrics = &server->metrics;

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

static void declare_kind(struct server *server, const struct package *example)
{
	count_scanned(server, example, 0);
	scan_metrics_count_elf(server, example, &(struct elf_facts){ 0 });
}

void scan_metrics_declare(struct server *server)
{
	const struct options *options = server->options;
	const struct archive_rule_array *archives = &options->rules.archives;

	declare_kind(server, &(struct package){ .loose = true });
	ARRAY_FOREACH(each, archives)
		declare_kind(server, &(struct package){ .path = each->suffix });
	metrics_set(&server->metrics, !options->passive, "thread_count{role=\"traverse\"}");
	metrics_set(&server->metrics, !options->passive, "thread_count{role=\"groom\"}");
	metrics_set(&server->metrics, options->passive ? 0 : (double)options->concurrency,
		    "thread_count{role=\"scan\"}");
}
