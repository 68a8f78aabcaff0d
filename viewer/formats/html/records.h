/* Every record of a capture, as the rows of a page that stands alone. */
#pragma once

#include "base/progress.h"
#include "formats/html/rows.h"

/* Lists what it leaves out in `omissions`. NULL if the capture cannot be read, or is too large for
 * a page. The caller does not hold the lock. */
ProfPageRows *prof_page_read_records(ProfCapture *capture, GString *omissions,
                                     const ProfProgress *progress, GError **error);
