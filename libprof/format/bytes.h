/* The format's primitives: varints, NUL-terminated text, slices and little-endian words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Times stay below this, so that the sum or difference of two fits in an int64_t. */
#define PROF_TIME_LIMIT_NS ((int64_t)1 << 61)

/* Reads untrusted bytes. A read that cannot be served sets `failed`, and gives 0 or "", so callers
 * check once, after a group of reads. */
struct prof_bytes {
    const uint8_t *at, *end;
    bool failed;
};

static inline size_t prof_bytes_left(const struct prof_bytes *from)
{
    return (size_t)(from->end - from->at);
}

static inline uint64_t prof_get_varint(struct prof_bytes *from)
{
    if (__builtin_expect(from->at < from->end && *from->at < 0x80, 1))
        return *from->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && from->at < from->end; shift += 7) {
        uint8_t byte = *from->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    from->failed = true;
    return 0;
}

static inline uint64_t prof_get_at_most(struct prof_bytes *from, uint64_t most)
{
    uint64_t value = prof_get_varint(from);
    if (value <= most)
        return value;
    from->failed = true;
    return 0;
}

/* A number that is not known is no failure. Those above 255 are all read as that. */
static inline uint8_t prof_get_enum(struct prof_bytes *from)
{
    uint64_t value = prof_get_varint(from);
    return value < UINT8_MAX ? (uint8_t)value : UINT8_MAX;
}

static inline int64_t prof_get_signed(struct prof_bytes *from)
{
    uint64_t zigzag = prof_get_varint(from);
    return (int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

static inline int64_t prof_get_time(struct prof_bytes *from)
{
    return (int64_t)prof_get_at_most(from, PROF_TIME_LIMIT_NS);
}

/* The text is lent from the bytes. It may be longer than `most_bytes` only by failing. */
static inline const char *prof_get_text(struct prof_bytes *from, size_t most_bytes)
{
    size_t left = prof_bytes_left(from);
    const uint8_t *text = from->at;
    const uint8_t *nul = left ? memchr(text, 0, left > most_bytes ? most_bytes + 1 : left) : NULL;
    if (!nul) {
        from->failed = true;
        return "";
    }
    from->at = nul + 1;
    return (const char *)text;
}

/* A length, and that many bytes. */
static inline struct prof_bytes prof_get_slice(struct prof_bytes *from)
{
    uint64_t size = prof_get_varint(from);
    if (size > prof_bytes_left(from)) {
        from->failed = true;
        size = 0;
    }
    from->at += size;
    return (struct prof_bytes){from->at - size, from->at, from->failed};
}

static inline uint32_t prof_load_u32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* The writers return the end of what they wrote. The caller has made sure of the room. */

static inline uint8_t *prof_put_u32(uint8_t *at, uint32_t value)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        *at++ = (uint8_t)(value >> shift);
    return at;
}

static inline uint8_t *prof_put_varint(uint8_t *at, uint64_t value)
{
    for (; __builtin_expect(value >= 0x80, 0); value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *prof_put_signed(uint8_t *at, int64_t value)
{
    return prof_put_varint(at, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static inline uint8_t *prof_put_bytes(uint8_t *at, const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    return at + size;
}

static inline uint8_t *prof_put_text(uint8_t *at, const char *text)
{
    return prof_put_bytes(at, text, strlen(text) + 1);
}
