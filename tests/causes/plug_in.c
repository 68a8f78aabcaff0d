#include "causes/work.h"

void plug_in_work(int duration_ms);

void plug_in_work(int duration_ms)
{
    compute_for(duration_ms);
}
