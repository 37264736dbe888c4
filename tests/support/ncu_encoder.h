/* Writes the pieces of a Nsight Compute report. They last until the test ends. */
#pragma once

#include "support/support.h"

struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal) ((struct bytes){literal, sizeof(literal) - 1})
#define NOTHING BYTES("")

struct bytes join_bytes(const struct bytes *parts, size_t count);
#define JOIN(...) \
    join_bytes((struct bytes[]){__VA_ARGS__}, RF_COUNT(((struct bytes[]){__VA_ARGS__})))

/* Protobuf's fields. */
struct bytes whole_field(int number, uint64_t value);
struct bytes double_field(int number, double value);
struct bytes nested_field(int number, struct bytes content);
struct bytes text_field(int number, const char *text);

/* After their count, as the entries of a block are. */
struct bytes counted_bytes(struct bytes content);

struct bytes ncu_file_header(int version);

/* `header` has all of its fields but the size of the entries. */
struct bytes ncu_block(struct bytes header, struct bytes entries);

struct bytes ncu_metric(size_t name_index, struct bytes value);

/* The fields of a launch in one dimension, without its metrics. */
struct bytes launch_fields(const char *name, uint64_t blocks, uint64_t threads);

void write_bytes(const char *path, struct bytes bytes);
