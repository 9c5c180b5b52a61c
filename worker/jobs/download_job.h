/* The job that asks one or more URLs for a file. See worker/download_protocol.h. */
#pragma once

#include "worker/jobs/worker.h"

job_handler run_download_job;
