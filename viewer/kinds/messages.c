#include "kinds/kind.h"

#define PROF_DISABLE
#include <prof/prof.h>

const ProfKind prof_kind_messages = {
    .title = "Messages",
    .hint = "Messages are recorded with PROF_LOG",
    .schema = PROF_LOG_SCHEMA_,
    .hides_name = TRUE, /* which is the format */
    .level_colors = (const guint32[]){[PROF_LOG_DEBUG] = 0x9a9996,
                                      [PROF_LOG_INFO] = 0x3584e4,
                                      [PROF_LOG_WARNING] = 0xf5a211,
                                      [PROF_LOG_ERROR] = 0xe01b24},
};
