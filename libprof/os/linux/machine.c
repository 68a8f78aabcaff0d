#include "os/machine.h"

#include "os/linux/linux.h"
#include "os/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
            return true;
    return !*word;
}

void prof_machine_arguments(char *text, size_t size)
{
    PROF_AUTO_FREE char *words = prof_memory_new(size + 32);
    *text = '\0';
    if (!words)
        return;
    const char *end = words + prof_file_read_text("/proc/self/cmdline", words, size + 32);
    /* A title that has been written over the arguments is padded with NULs. */
    while (end - words > 2 && !end[-1] && !end[-2] && !end[-3])
        end--;
    char *to = text;
    const char *last = text + size - 8;
    for (const char *word = words; word < end && to < last; word += strlen(word) + 1) {
        const char *quote = needs_quotes(word) ? "'" : "";
        to = stpcpy(stpcpy(to, word > words ? " " : ""), quote);
        for (const char *at = word; *at && to < last; at++)
            to = stpcpy(to, *at == '\'' ? "'\\''" : (char[]){*at, '\0'});
        to = stpcpy(to, quote);
    }
    *to = '\0';
}

void prof_machine_host(char *text, size_t size)
{
    if (gethostname(text, size) != 0)
        text[0] = '\0';
    text[size - 1] = '\0';
}

void prof_machine_cpu(char *text, size_t size)
{
    char info[512];
    prof_file_read_text("/proc/cpuinfo", info, sizeof info);
    const char *name = strstr(info, "model name");
    name = name ? strstr(name, ": ") : NULL;
    /* On arm64 there is no name, only numbers. */
    struct utsname system = {0};
    uname(&system);
    name = name ? name + 2 : system.machine;
    (void)snprintf(text, size, "%.*s", (int)strcspn(name, "\n"), name);
}
