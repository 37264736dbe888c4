#include "base/hash_table.h"

unsigned rf_hash_bytes(const void *key, size_t bytes)
{
    const unsigned char *rest = key;
    uint64_t hash = bytes;
    uint64_t word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, rest += sizeof word) {
        memcpy(&word, rest, sizeof word);
        hash = rf_hash_mix(hash, word);
    }
    if (rest != key) /* the last eight, which overlap those before */
        memcpy(&word, rest + bytes - sizeof word, sizeof word);
    for (; rest == key && bytes > 0; bytes--)
        word = word << 8 | rest[bytes - 1];
    return (unsigned)(rf_hash_mix(rf_hash_mix(hash, word), 0) >> 16);
}
