/* Messages: what PROF_LOG is made of. Not for programs to include. */
#ifndef PROF_DETAIL_LOG_H
#define PROF_DETAIL_LOG_H

enum prof_log_level {
    PROF_LOG_DEBUG,
    PROF_LOG_INFO,
    PROF_LOG_WARNING,
    PROF_LOG_ERROR
};

#define PROF_LOG_SCHEMA_ "message level:integer:debug|info|warning|error text:text"

#ifdef PROF_DISABLE
#define PROF_LOG_ PROF_IGNORE_2_
#else
#define PROF_LOG_(n, name, text, level, a, b, c, ...) \
    PROF_IF_ON_(GENERAL, name, a, b, c, prof_log_(&prof_site_, level, text))

static inline void prof_log_(struct prof_site *site, int level, struct prof_text text)
{
    const struct prof_field fields[] = {{PROF_FIELD_INTEGER, {level}, PROF_NULL_, 0},
                                        {PROF_FIELD_TEXT, {0}, text.text, text.length}};
    prof_general(site, PROF_LOG_SCHEMA_, PROF_SHAPE_INSTANT, fields, 2);
}
#endif

#endif
