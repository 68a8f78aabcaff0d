/* Keeps decoders from one input for the next. Each is over ten megabytes, and ASan takes far longer
 * to allocate and free that than most inputs take to read. The linker's --wrap leads here. */
#include "reader/model/decoder.h"

#include <sanitizer/lsan_interface.h>

ProfDecoder *__real_prof_decoder_new(void);
ProfDecoder *__wrap_prof_decoder_new(void);
void __wrap_prof_decoder_free(ProfDecoder *decoder);

static GQueue spare;
static GMutex lock;

ProfDecoder *__wrap_prof_decoder_new(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (spare.length > 0)
        return g_queue_pop_head(&spare);
    ProfDecoder *decoder = __real_prof_decoder_new();
    /* A decoder is not on the heap, so the leak checker does not see what it points to. */
    __lsan_ignore_object(decoder->context);
    return decoder;
}

void __wrap_prof_decoder_free(ProfDecoder *decoder)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (decoder)
        g_queue_push_head(&spare, decoder);
}
