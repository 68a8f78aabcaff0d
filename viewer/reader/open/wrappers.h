/* Which processes of a command are only there to start others, such as shells. */
#pragma once

#include <glib.h>

/* Those of the captures that are wrappers: beside one with marks, all that have none; and else,
 * beside one that has worked, those that have hardly run. The paths are lent. */
GPtrArray *prof_find_wrappers(const GPtrArray *paths);
