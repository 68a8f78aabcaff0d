/* All that a page draws, as rows of items that are in order and do not overlap. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"

/* In the order in which they are drawn. The five in the middle are a track's. */
typedef enum {
    PROF_HTML_FRAMES,
    PROF_HTML_BOOKMARKS,
    PROF_HTML_SECTIONS,
    PROF_HTML_EVENTS, /* and marks, and the values that cannot be plotted */
    PROF_HTML_BLOCKS,
    PROF_HTML_GIVEN,
    PROF_HTML_SPANS, /* and other intervals */
    PROF_HTML_PLOT,
    PROF_HTML_KINDS,
} ProfHtmlKind;

typedef struct {
    const char *name; /* by which the page's scripts know it */
    enum {
        PROF_HTML_AT_TOP,
        PROF_HTML_IN_TRACK,
        PROF_HTML_AT_BOTTOM,
    } part;
} ProfHtmlTraits;

extern const ProfHtmlTraits prof_html_traits[PROF_HTML_KINDS];

/* What items that look alike share. */
typedef struct {
    const ProfDescriptor *site; /* NULL for a bookmark */
    const char *name;           /* made at run time, in any bytes, or NULL */
    gboolean is_cut;            /* its begin or its end is outside the capture */
    guint32 color, index;
} ProfHtmlLabel;

/* Times count from the capture's beginning. */
typedef struct {
    gint64 begin_ns, end_ns;
    union {
        guint64 tag;   /* the index of its label, or a frame's number */
        double number; /* in a plot */
    };
} ProfHtmlItem;

typedef struct {
    guint owner; /* the position of its track or its plot, in the capture's order */
    ProfHtmlKind kind;
    guint depth;
    GArray *items; /* ProfHtmlItem */
} ProfHtmlRow;

typedef struct {
    GPtrArray *rows;   /* ProfHtmlRow, from the top down */
    GPtrArray *labels; /* ProfHtmlLabel, by index */
    GStringChunk *names;
} ProfHtmlRows;

/* Lists what it leaves out in `omissions`. NULL if the capture cannot be read, or is too large for
 * a page. The caller does not hold the lock. */
ProfHtmlRows *prof_html_rows_new(ProfCapture *capture, GString *omissions,
                                 const ProfProgress *progress, GError **error);
void prof_html_rows_free(ProfHtmlRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfHtmlRows, prof_html_rows_free)
