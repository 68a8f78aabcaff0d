/* Records 100 million blocks of the reference workload. With no PROF_OUTPUT it only prints the
 * memory that it then has, which the recording run takes as its argument. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (jitter_run(5000000) != 0xb85a14e5756daa8dULL) {
        (void)fputs("this is not the reference workload\n", stderr);
        return 1;
    }
    if (argc < 2) {
        printf("%f\n", peak_megabytes());
        return 0;
    }
    jitter_run(95000000);
    report("100 million blocks to a file: the program grows by",
           peak_megabytes() - strtod(argv[1], NULL), "MB", 100);
    return verdict();
}
