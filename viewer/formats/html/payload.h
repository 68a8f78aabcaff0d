/* The data in a page, before it is compressed. page/payload.js reads it, and has its types.
 *
 * It is a head of JSON, a NUL, and then three columns for each row that the head lists: the time
 * since the item before ended, the duration, and the tag. Those are LEB128 numbers, but a plot has
 * little-endian doubles for tags. */
#pragma once

#include "formats/format.h"

/* The caller does not hold the lock. */
ProfExportFunc prof_html_write_payload;
