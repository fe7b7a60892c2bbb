/* Asking the servers in DEBUGINFOD_URLS. This is the only code that reaches the network for
 * symbols, and it does nothing unless the `debuginfod` setting is on. */
#pragma once

#include "base/error.h"
#include "symbolize/search/search_scope.h"

enum debuginfod_kind { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_FILE };

/* Fails, and says why, if this pexplore cannot ask any server. */
MUST_CHECK struct error *debuginfod_check_available(void);

/* The path of the downloaded file, which the caller frees; or NULL. */
char *debuginfod_fetch(const struct search_scope *scope, enum debuginfod_kind kind,
                       const char *build_id);
