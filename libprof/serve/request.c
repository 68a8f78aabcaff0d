#include "serve/request.h"

#include "format/control.h"
#include "os/memory.h"
#include "record/local.h"

#include <prof/hooks.h>

struct prof_viewer_request {
    uint32_t size, received;
    char text[PROF_REQUEST_MAX_BYTES + 1];
    struct prof_packer packer; /* last: its zstd context lies behind it */
};

static prof_hook_answerer *_Atomic answerer;

void prof_hook_set_answerer(prof_hook_answerer *new_answerer)
{
    /* Release: the tracer is set up. Read by prof_viewer_request_serve(). */
    atomic_store_explicit(&answerer, new_answerer, memory_order_release);
}

struct prof_viewer_request *prof_viewer_request_new(uint32_t size)
{
    struct prof_viewer_request *request =
        prof_memory_new(offsetof(struct prof_viewer_request, packer) + prof_packer_size());
    if (request) {
        request->size = size;
        prof_packer_init(&request->packer);
    }
    return request;
}

/* With no tracer, the answer is empty. */
long prof_viewer_request_serve(struct prof_viewer_request *request,
                               const struct prof_socket *socket, const uint8_t **answer)
{
    long n = request->received < request->size
                 ? prof_socket_receive(socket, request->text + request->received,
                                       request->size - request->received)
                 : 0;
    if (n < 0 || (request->received += (uint32_t)n) < request->size)
        return n < 0 ? -1 : 0;

    /* Acquire: as its writer says. */
    prof_hook_answerer *answer_it = atomic_load_explicit(&answerer, memory_order_acquire);
    char *text = (char *)request->packer.at;
    if (answer_it) {
        /* It uses the public calls, and this thread holds no lock. */
        prof_local_set_busy(PROF_IDLE);
        answer_it(request->text, text, PROF_PAYLOAD_MAX_BYTES);
        prof_local_set_busy(PROF_BUSY_INSIDE);
    }
    request->packer.at += strlen(text) + 1;
    *answer = request->packer.packet;
    return (long)prof_packer_seal(&request->packer, PROF_PACKET_ANSWER, 0);
}
