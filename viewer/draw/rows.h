/* Draws one lane as rows of labelled spans, a row for each depth. */
#pragma once

#include "draw/scene.h"

enum {
    PROF_ROW_HEIGHT = 20
};

/* `y` is the top of depth 0. Rows outside `top` to the view's bottom are left out. */
void prof_draw_rows(ProfScene *scene, ProfTrack *track, ProfLaneKind kind, double y, double top);

/* A frame's colour, by how it compares with the capture's median frame. */
guint32 prof_frame_color(const ProfTheme *theme, double duration_ns, double median_ns);

/* What to call a single block or frame. */
char *prof_span_dup_title(ProfCapture *capture, const ProfSpan *span, const char *name);
