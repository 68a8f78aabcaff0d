/* Instants. However many share a pixel, and however far out the view is, each is under a marker. */
#pragma once

#include "draw/scene.h"

/* A track's events or its marks, or a series of texts. */
void prof_draw_markers(ProfScene *scene, const ProfBand *band);

/* A notch in a band's blocks wherever a value was recorded. */
void prof_draw_notches(ProfScene *scene, const ProfBand *band);
