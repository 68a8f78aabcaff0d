/* What a viewer needs to reach a program: its listing, the hello and the commands. */
#pragma once

#include "format/packet.h"
#include "format/text.h"

#define PROF_LISTING_SUFFIX ".listen"

enum {
    PROF_TOKEN_MAX_BYTES = 256,
    /* A preamble, then the token padded with zeros. The same in every version. */
    PROF_HELLO_BYTES = PROF_PREAMBLE_BYTES + PROF_TOKEN_MAX_BYTES,
    PROF_HOST_SIZE = 64,
    PROF_LISTING_MAX_BYTES = 1024,
};

/* After the hello, each byte from the viewer is a command. */
enum prof_command {
    PROF_COMMAND_RECORD = 'R',
    PROF_COMMAND_PAUSE = 'P',
};

/* `token` is at most PROF_TOKEN_MAX_BYTES long. */
void prof_hello_write(uint8_t hello[PROF_HELLO_BYTES], const char *token);

/* Takes the same time whatever the token holds. */
bool prof_hello_has_token(const uint8_t hello[PROF_HELLO_BYTES], const char *token);

/* The contents of the private file by which a program is found. */
struct prof_listing {
    uint64_t process_id;
    uint16_t port;
    const char *host, *token, *program;
};

/* Returns the size, at most PROF_LISTING_MAX_BYTES. */
size_t prof_listing_write(uint8_t *bytes, const struct prof_listing *listing);

/* Lends the texts from `bytes`. */
bool prof_listing_read(const uint8_t *bytes, size_t size, struct prof_listing *listing);
