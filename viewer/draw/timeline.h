/* The timeline: a ruler and the frames, above the threads and the plots, which scroll. */
#pragma once

#include "draw/scene.h"

void prof_draw_timeline(ProfScene *scene);

/* What is drawn at a point, if anything. */
void prof_timeline_pick(ProfCapture *capture, const ProfView *view, double x, double y,
                        ProfPick *pick);
