#include "quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_BYTES ((uint64_t)64 << 30)

uint64_t prof_parse_size(const char *text)
{
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)*text) || number > MOST_BYTES)
        return 0;
    unit += strspn(unit, " ");
    if (!*unit)
        return number;
    static const char prefixes[] = "KkMmGg";
    const char *prefix = strchr(prefixes, *unit++);
    if (!prefix || (*unit && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0))
        return 0;
    int shift = 10 * (int)(1 + (prefix - prefixes) / 2);
    return number <= MOST_BYTES >> shift ? number << shift : 0;
}

int64_t prof_parse_time_ns(const char *text)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double number = 0;
    for (; isdigit((unsigned char)*text); text++)
        number = 10 * number + (*text - '0');
    for (double place = *text == '.' ? 0.1 : 0; place > 0 && isdigit((unsigned char)*++text);
         place /= 10)
        number += place * (*text - '0');
    text += strspn(text, " ");
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++, number *= 1000)
        if (strcmp(text, units[i]) == 0 && number < 1e17)
            return (int64_t)(number + 0.5);
    return 0;
}
