/* A call tree as a flame graph, with its roots at the top. It needs no lock. */
#pragma once

#include "draw/text.h"
#include "tables/listing.h"

typedef struct {
    ProfListing *listing; /* every row, each before its children */
    double *from_ns;      /* by a row's index */
    double all_ns;
    guint n_levels;
    gboolean is_bottom_up; /* widths are then self times */
} ProfFlame;

/* For a top-down or a bottom-up report. A large one takes a while. */
ProfFlame *prof_flame_new(ProfReport *tree);
void prof_flame_free(ProfFlame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfFlame, prof_flame_free)

typedef struct {
    double width, height, scroll_y;
    const ProfRow *focus;  /* that fills the width, or NULL */
    const ProfRow *chosen; /* or NULL */
    const char *filter;    /* the rest is dimmed; may be NULL */
} ProfFlameView;

double prof_flame_get_height(const ProfFlame *flame);
void prof_draw_flame(cairo_t *cr, ProfPainter *painter, const ProfFlame *flame,
                     const ProfFlameView *view);

/* NULL if there is none. */
const ProfRow *prof_flame_pick(const ProfFlame *flame, const ProfFlameView *view, double x,
                               double y);
