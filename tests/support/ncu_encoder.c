#include "support/ncu_encoder.h"

static struct rf_arena pieces;

struct bytes join_bytes(const struct bytes *parts, size_t count)
{
    size_t size = 0;
    RF_EACH (part, parts, count)
        size += part->size;
    char *data = rf_arena_alloc(&pieces, size);
    cr_assert(data);
    char *end = data;
    RF_EACH (part, parts, count)
        end = mempcpy(end, part->data, part->size);
    return (struct bytes){data, size};
}

static struct bytes varint(uint64_t value)
{
    char data[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        data[size++] = (char)(value | 0x80);
    data[size++] = (char)value;
    return JOIN({data, size});
}

struct bytes whole_field(int number, uint64_t value)
{
    return JOIN(varint((uint64_t)number << 3), varint(value));
}

struct bytes double_field(int number, double value)
{
    return JOIN(varint((uint64_t)number << 3 | 1), {(const char *)&value, sizeof value});
}

struct bytes nested_field(int number, struct bytes content)
{
    return JOIN(varint((uint64_t)number << 3 | 2), varint(content.size), content);
}

struct bytes text_field(int number, const char *text)
{
    return nested_field(number, (struct bytes){text, strlen(text)});
}

struct bytes counted_bytes(struct bytes content)
{
    const uint32_t size = (uint32_t)content.size;
    return JOIN({(const char *)&size, sizeof size}, content);
}

struct bytes ncu_file_header(int version)
{
    return JOIN(BYTES("NVR\0"), counted_bytes(whole_field(1, (uint64_t)version)));
}

struct bytes ncu_block(struct bytes header, struct bytes entries)
{
    return JOIN(counted_bytes(JOIN(header, whole_field(5, entries.size))), entries);
}

struct bytes ncu_metric(size_t name_index, struct bytes value)
{
    return nested_field(13, JOIN(whole_field(1, name_index), nested_field(2, value)));
}

static struct bytes dimensions(int number, uint64_t x)
{
    return nested_field(number, JOIN(whole_field(1, x), whole_field(2, 1), whole_field(3, 1)));
}

struct bytes launch_fields(const char *name, uint64_t blocks, uint64_t threads)
{
    return JOIN(text_field(5, "_Z7mangledv"), text_field(6, "bare"), text_field(7, name),
                dimensions(10, blocks), dimensions(11, threads));
}

void write_bytes(const char *path, struct bytes bytes)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}
