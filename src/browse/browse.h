/* The full-screen view. */
#pragma once

#include "shell/request.h"

/* Runs until the user leaves. The options that were changed meanwhile stay in the session. */
MUST_CHECK struct error *browse(struct request *request);
