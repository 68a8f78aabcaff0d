/* Pictures, as files. Drawing one is quick, and saving it is not, but can be done on any thread. */
#pragma once

#include "draw/painter.h"
#include "view/view.h"

enum {
    PROF_PICTURE_MOST_PIXELS = 16384
};

typedef struct {
    cairo_t *cr; /* to draw with */
    ProfPainter *painter;
    char *path;
    GByteArray *bytes;
} ProfPicture;

/* Whether it ends in .png or .svg, which says what is written. */
gboolean prof_is_picture_path(const char *path);

ProfPicture *prof_picture_new(const char *path, double width, double height, gboolean is_dark,
                              int scale);
void prof_picture_free(ProfPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfPicture, prof_picture_free)

/* The overview and the timeline, which is PROF_OVERVIEW_HEIGHT higher than the view. The caller
 * holds the capture's lock. */
void prof_picture_draw(ProfPicture *picture, ProfCapture *capture, const ProfView *view,
                       gint64 budget_us);

/* A failure leaves an earlier file as it was. */
gboolean prof_picture_save(ProfPicture *picture, GError **error);
