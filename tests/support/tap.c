/* Skipped cases. cmocka 1.1.5 prints one as "not ok 2 # SKIP name", which is a failure to meson and
 * to any other reader of TAP. Its output has no hook, so standard output itself is filtered. */
#include "support/testing.h"

#include <stdio.h>

static const char *skip_reason;

void skip_because(const char *reason)
{
    skip_reason = reason;
    skip();
}

void skip_under_thread_sanitizer(const char *reason G_GNUC_UNUSED)
{
#ifdef __SANITIZE_THREAD__
    skip_because(reason);
#endif
}

/* cmocka flushes after each line, so a result always comes alone. */
static ssize_t write_mended(void *output, const char *bytes, size_t size)
{
    g_autofree char *line = g_strndup(bytes, size);
    char number[16], name[256];
    const char *result = g_str_has_prefix(line, "not ") ? line + strlen("not ") : line;
    if (sscanf(result, "ok %15[0-9] # SKIP %255s", number, name) == 2) {
        (void)fprintf(output, "ok %s - %s # SKIP %s\n", number, name,
                      skip_reason ? skip_reason : "");
        skip_reason = NULL;
    } else {
        (void)fwrite(bytes, 1, size, output);
    }
    return fflush(output) == 0 ? (ssize_t)size : 0;
}

int run_cases(const struct CMUnitTest *tests, gsize n)
{
    FILE *output = stdout;
    FILE *filter = fopencookie(output, "w", (cookie_io_functions_t){.write = write_mended});
    if (!filter)
        return 1;
    stdout = filter;
    int n_failed = _cmocka_run_group_tests("tests", tests, n, NULL, NULL);
    stdout = output;
    (void)fclose(filter);
    return n_failed;
}
