#include "inspector/unwind/backtrace.h"

void unwound_frame_to_json(const struct unwound_frame *frame, cJSON *result)
{
	json_add_text(result, "method", frame->method);
	cJSON_AddBoolToObject(result, "uncertain", frame->uncertain);
	cJSON_AddBoolToObject(result, "interrupted", frame->interrupted);
	if (frame->trampoline)
		json_add_text(result, "trampoline", frame->trampoline);
	json_add_address_if(result, "sp", frame->sp_known, frame->sp);
}

void backtrace_end_to_json(const struct backtrace *trace, cJSON *answer)
{
	json_add_text(answer, "end", trace->end);
	json_add_text(answer, "end_detail", trace->end_detail);
}
