/* An instrumented plug-in. It is built twice, with two names, and the two take turns at one
 * address. */
#include <prof/prof.h>

void work(void);

void work(void)
{
    PROF_BLOCK(NAME);
}
