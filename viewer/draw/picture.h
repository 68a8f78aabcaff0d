/* The overview and the timeline as a picture file. */
#pragma once

#include "draw/view.h"

typedef enum {
    PROF_PICTURE_PNG,
    PROF_PICTURE_SVG,
} ProfPictureFormat;

enum {
    PROF_PICTURE_MOST_PIXELS = 16384
};

/* The picture is as wide as the view, and as high as the view plus the overview. A failure leaves
 * an earlier file as it was. The caller holds the capture's lock. */
gboolean prof_picture_save(ProfCapture *capture, const ProfView *view, gboolean is_dark, int scale,
                           ProfPictureFormat format, const char *path, GError **error);
