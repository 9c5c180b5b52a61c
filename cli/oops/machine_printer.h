/* The state of the CPU in a report. Each of these prints nothing if the report has nothing. */
#pragma once

#include "cli/oops/report_page.h"

/* A sentence, such as "item was NULL, and item->value was read". */
void machine_print_cause(struct report_page *page, const cJSON *report);

void machine_print_variables(struct report_page *page, const cJSON *report);
void machine_print_code(struct report_page *page, const cJSON *report);
void machine_print_registers(struct report_page *page, const cJSON *report);
