#include "inject/launch_call.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/hash_table.h"

enum { MOST_PARAMETERS = 4096, REMEMBERED = 1024 };

/* The handle may be a CUkernel, which the first of these calls refuses. */
static bool ask(CUfunction function, bool as_kernel, size_t index, struct rf_parameter *out)
{
    const struct rf_launch_calls *cuda = &rf_host.cuda;
    if (as_kernel)
        return cuda->cuKernelGetParamInfo &&
               cuda->cuKernelGetParamInfo((CUkernel)function, index, &out->offset, &out->bytes) ==
                   CUDA_SUCCESS;
    return cuda->cuFuncGetParamInfo &&
           cuda->cuFuncGetParamInfo(function, index, &out->offset, &out->bytes) == CUDA_SUCCESS;
}

struct rf_parameters rf_parameters_of(CUfunction function)
{
    struct rf_parameters parameters = {0};
    struct rf_parameter next;
    const bool as_kernel = !ask(function, false, 0, &next);
    while (parameters.count < MOST_PARAMETERS &&
           ask(function, as_kernel, parameters.count, &next)) {
        struct rf_parameter *more =
            realloc(parameters.items, (parameters.count + 1) * sizeof *more);
        if (!more)
            break;
        parameters.items = more;
        more[parameters.count++] = next;
    }
    return parameters;
}

static bool could_be_address(uint64_t word)
{
    return word >> 32 != 0 && word >> 48 == 0;
}

/* In a struct, two 32-bit sizes look like an address. The driver reserves the card's addresses in
 * the process too, so the kernel can tell which it is. */
static bool is_mapped(uint64_t word)
{
    static uint32_t mapped_regions[REMEMBERED]; /* of 4 GiB */
    static uint64_t unmapped_words[REMEMBERED];
    const uint32_t region = (uint32_t)(word >> 32);
    uint64_t *unmapped = &unmapped_words[rf_hash_mix(0, word) % REMEMBERED];
    if (mapped_regions[region % REMEMBERED] == region)
        return true;
    if (*unmapped == word)
        return false;
    const uintptr_t page = word & ~((uintptr_t)getpagesize() - 1);
    unsigned char is_resident;
    if (mincore((void *)page, 1, &is_resident) != 0) { /* NOLINT(performance-no-int-to-ptr) */
        *unmapped = word;
        return false;
    }
    mapped_regions[region % REMEMBERED] = region;
    return true;
}

static uint64_t add_argument(uint64_t hash, const char *argument, size_t bytes)
{
    const uint64_t any_address = 1ULL << 32;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= bytes; at += sizeof word) {
        memcpy(&word, argument + at, sizeof word);
        const bool is_address = could_be_address(word) && (bytes == sizeof word || is_mapped(word));
        hash = rf_hash_mix(hash, is_address ? any_address : word);
    }
    uint64_t tail = 0;
    memcpy(&tail, argument + at, bytes - at);
    return rf_hash_mix(hash, tail);
}

/* Arguments may come packed in one buffer, through `extra`. */
static const char *packed_arguments(void **extra, size_t *bytes)
{
    const char *buffer = NULL;
    *bytes = 0;
    for (; extra && (uintptr_t)extra[0] != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT && extra[1])
            *bytes = *(const size_t *)extra[1];
    }
    return buffer;
}

uint64_t rf_fingerprint(const struct rf_parameters *parameters, const struct rf_launch_call *launch)
{
    size_t packed_bytes;
    const char *packed = packed_arguments(launch->extra, &packed_bytes);
    uint64_t hash = 1;
    for (size_t i = 0; i < parameters->count; i++) {
        const struct rf_parameter *parameter = &parameters->items[i];
        if (launch->parameters && launch->parameters[i])
            hash = add_argument(hash, launch->parameters[i], parameter->bytes);
        else if (packed && parameter->offset + parameter->bytes <= packed_bytes)
            hash = add_argument(hash, packed + parameter->offset, parameter->bytes);
    }
    return hash;
}
