/* An option that cannot apply says so, or its user would take the report for something else. */
#pragma once

#include "shell/request.h"

/* Call this once the request's command has run. */
void warn_of_idle_options(const struct request *request);
