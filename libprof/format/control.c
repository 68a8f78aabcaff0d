#include "format/control.h"

#include <assert.h>

static_assert(32 + PROF_HOST_SIZE + PROF_TOKEN_MAX_BYTES + PROF_SHORT_TEXT_SIZE <=
                  PROF_LISTING_MAX_BYTES,
              "the largest listing fits");

void prof_hello_write(uint8_t hello[PROF_HELLO_BYTES], const char *token)
{
    memset(hello, 0, PROF_HELLO_BYTES);
    prof_put_bytes(prof_preamble_write(hello, 0), token, strlen(token));
}

bool prof_hello_has_token(const uint8_t hello[PROF_HELLO_BYTES], const char *token)
{
    uint8_t expected[PROF_HELLO_BYTES];
    prof_hello_write(expected, token);
    volatile uint8_t difference = 0;
    for (size_t i = PROF_PREAMBLE_BYTES; i < PROF_HELLO_BYTES; i++)
        difference |= hello[i] ^ expected[i];

    struct prof_preamble preamble;
    return prof_preamble_read(hello, PROF_HELLO_BYTES, &preamble) == PROF_PREAMBLE_WHOLE &&
           difference == 0;
}

void prof_command_write(uint8_t bytes[PROF_COMMAND_BYTES], struct prof_command command)
{
    bytes[0] = (uint8_t)command.verb;
    bytes[1] = command.status;
    prof_put_u32(bytes + 2, command.descriptor);
}

bool prof_command_read(const uint8_t bytes[PROF_COMMAND_BYTES], struct prof_command *command)
{
    *command = (struct prof_command){bytes[0], bytes[1], prof_load_u32(bytes + 2)};
    return prof_status_name(command->status) &&
           (command->verb == PROF_COMMAND_RECORD || command->verb == PROF_COMMAND_PAUSE ||
            command->verb == PROF_COMMAND_SITE_STATUS ||
            command->verb == PROF_COMMAND_GROUP_STATUS || command->verb == PROF_COMMAND_CAUSES ||
            (command->verb == PROF_COMMAND_REQUEST &&
             command->descriptor <= PROF_REQUEST_MAX_BYTES));
}

size_t prof_listing_write(uint8_t *bytes, const struct prof_listing *listing)
{
    uint8_t *at = prof_put_varint(bytes, listing->process_id);
    at = prof_put_varint(at, listing->port);
    at = prof_put_text(at, listing->host);
    at = prof_put_text(at, listing->token);
    at = prof_put_text(at, listing->program);
    return (size_t)(at - bytes);
}

bool prof_listing_read(const uint8_t *bytes, size_t size, struct prof_listing *listing)
{
    struct prof_bytes from = {bytes, bytes + size, false};
    listing->process_id = prof_get_varint(&from);
    listing->port = (uint16_t)prof_get_at_most(&from, UINT16_MAX);
    listing->host = prof_get_text(&from, PROF_HOST_SIZE - 1);
    listing->token = prof_get_text(&from, PROF_TOKEN_MAX_BYTES);
    listing->program = prof_get_text(&from, PROF_SHORT_TEXT_SIZE - 1);
    return !from.failed;
}
