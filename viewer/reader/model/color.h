/* The colour of a site. */
#pragma once

#include <glib.h>

/* 0xRRGGBB. It depends on the name alone, and is always light enough for dark text. */
guint32 prof_color_for_name(const char *name);
