/* A value or a counter over time. Each pixel shows the least and the most that it had there. */
#pragma once

#include "draw/scene.h"

void prof_draw_plot(ProfScene *scene, const ProfBand *band);
