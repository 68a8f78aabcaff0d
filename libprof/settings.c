#include "settings.h"

#include "collect/collector.h"
#include "collect/kept.h"
#include "collect/switches.h"
#include "format/control.h"
#include "os/process.h"
#include "record/descriptors.h"
#include "serve/server.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define LEAST_MEMORY_BYTES ((uint64_t)256 << 10)
#define MOST_MEMORY_BYTES ((uint64_t)64 << 30)

/* "64M", "64MB" and "64MiB" are the same. 0 if the text is no size, or an absurd one. */
static uint64_t parse_size(const char *text)
{
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)*text) || number > MOST_MEMORY_BYTES)
        return 0;
    unit += strspn(unit, " ");
    if (!*unit)
        return number;
    static const char prefixes[] = "KkMmGg";
    const char *prefix = strchr(prefixes, *unit++);
    if (!prefix || (*unit && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0))
        return 0;
    int shift = 10 * (int)(1 + (prefix - prefixes) / 2);
    return number <= MOST_MEMORY_BYTES >> shift ? number << shift : 0;
}

static void apply_memory(const char *value)
{
    uint64_t bytes = parse_size(value);
    if (bytes >= LEAST_MEMORY_BYTES)
        prof_collector_set_memory(bytes);
    else
        prof_complain("PROF_MEMORY=%s is ignored: give a size from 256K to 64G, such as 64M",
                      value);
}

/* One "PATTERN=STATUS", which it takes apart in place. */
static bool apply_rule(char *rule)
{
    char *equals = strrchr(rule, '=');
    if (!equals)
        return false;
    *equals = '\0';
    rule += strspn(rule, " ");
    for (enum prof_status status = 0; status <= PROF_AS_DECLARED; status++)
        if (prof_status_name(status) && strcasecmp(equals + 1, prof_status_name(status)) == 0)
            return prof_descriptors_add_rule(*rule == '@', rule + (*rule == '@'), status) == 0;
    return false;
}

static void apply_status(const char *value)
{
    while (*value) {
        int length = (int)strcspn(value, ",");
        char rule[PROF_TEXT_KEPT_BYTES];
        (void)snprintf(rule, sizeof rule, "%.*s", length, value);
        if (length > 0 && !apply_rule(rule))
            prof_complain("“%.*s” in PROF_STATUS is ignored: write NAME=STATUS or @GROUP=STATUS, "
                          "with off, on, forced, off-with-children, on-without-children or "
                          "forced-without-children",
                          length, value);
        value += length + (value[length] == ',');
    }
}

static void apply_switches(const char *value)
{
    if (strcmp(value, "0") == 0 || strcmp(value, "1") == 0)
        prof_switches_set_wanted(*value == '1');
    else
        prof_complain("PROF_SWITCHES=%s is ignored: give 0 or 1", value);
}

static void apply_output(const char *value)
{
    const char *path;
    int error = prof_kept_start_to_file(value, &path);
    if (error)
        prof_complain("cannot record to %s: %s", path, prof_error_text(error));
}

static void apply_listen(const char *value)
{
    if (strcmp(value, "0") == 0)
        return;
    int error =
        prof_server_start(strcmp(value, "1") == 0 ? NULL : value, prof_environment("PROF_TOKEN"));
    if (error == -EINVAL)
        prof_complain("PROF_LISTEN=%s is ignored: give 1, PORT or ADDRESS:PORT", value);
    else if (error == -E2BIG)
        prof_complain("cannot listen: PROF_TOKEN is longer than %d bytes", PROF_TOKEN_MAX_BYTES);
    else if (error == -EADDRINUSE)
        prof_complain("cannot listen on %s: the port is already in use", value);
    else if (error)
        prof_complain("cannot listen (PROF_LISTEN=%s): %s", value, prof_error_text(error));
}

void prof_settings_apply(void)
{
    static const struct {
        const char *name;
        void (*apply)(const char *value);
    } settings[] = {
        {"PROF_MEMORY", apply_memory},     {"PROF_STATUS", apply_status},
        {"PROF_SWITCHES", apply_switches}, {"PROF_OUTPUT", apply_output},
        {"PROF_LISTEN", apply_listen},
    };
    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++) {
        const char *value = prof_environment(settings[i].name);
        if (value)
            settings[i].apply(value);
    }
}
