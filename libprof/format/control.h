/* What a viewer needs to reach a program: its listing, the hello and the commands. */
#pragma once

#include "format/notes.h"
#include "format/text.h"

#define PROF_LISTING_SUFFIX ".listen"

enum {
    PROF_TOKEN_MAX_BYTES = 256,
    /* A preamble, then the token padded with zeros. The same in every version. */
    PROF_HELLO_BYTES = PROF_PREAMBLE_BYTES + PROF_TOKEN_MAX_BYTES,
    PROF_COMMAND_BYTES = 6,
    PROF_REQUEST_MAX_BYTES = 256 << 10,
    PROF_HOST_SIZE = 64,
    PROF_LISTING_MAX_BYTES = 1024,
};

/* After the hello, the viewer sends these. */
struct prof_command {
    enum {
        PROF_COMMAND_RECORD = 'R',
        PROF_COMMAND_PAUSE = 'P',
        PROF_COMMAND_SITE_STATUS = 'S',
        PROF_COMMAND_GROUP_STATUS = 'G', /* for the group that the descriptor is in */
        PROF_COMMAND_CAUSES = 'C',       /* `descriptor` is the set that the viewer wants */
        /* For a tracer. `descriptor` is the size of the text behind it. */
        PROF_COMMAND_REQUEST = 'T',
    } verb;
    uint8_t status;
    uint32_t descriptor;
};

void prof_command_write(uint8_t bytes[PROF_COMMAND_BYTES], struct prof_command command);
bool prof_command_read(const uint8_t bytes[PROF_COMMAND_BYTES], struct prof_command *command);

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
