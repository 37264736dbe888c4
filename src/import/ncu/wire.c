#include "import/ncu/wire.h"

#include "base/input.h"

struct rf_wire rf_wire_open(struct rf_wire_file *file, FILE *stream)
{
    file->stream = stream;
    file->window_start = file->window_bytes = 0;
    const off_t start = ftello(stream);
    const off_t end = fseeko(stream, 0, SEEK_END) == 0 ? ftello(stream) : -1;
    if (start < 0 || end < start)
        return (struct rf_wire){file, .is_damaged = true};
    return (struct rf_wire){file, (uint64_t)start, .end = (uint64_t)end};
}

static bool move_window(struct rf_wire_file *file, uint64_t start)
{
    file->window_start = start;
    file->window_bytes = fseeko(file->stream, (off_t)start, SEEK_SET) == 0
                             ? fread(file->window, 1, sizeof file->window, file->stream)
                             : 0;
    return file->window_bytes > 0;
}

static inline unsigned take_byte(struct rf_wire *wire)
{
    struct rf_wire_file *file = wire->file;
    if (wire->at < wire->end &&
        (wire->at - file->window_start < file->window_bytes || move_window(file, wire->at)))
        return file->window[wire->at++ - file->window_start];
    wire->is_damaged = true;
    return 0;
}

static inline uint64_t take_varint(struct rf_wire *wire)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const unsigned byte = take_byte(wire);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    wire->is_damaged = true;
    return 0;
}

static uint64_t take_fixed(struct rf_wire *wire, int bits)
{
    uint64_t value = 0;
    for (int shift = 0; shift < bits; shift += CHAR_BIT)
        value |= (uint64_t)take_byte(wire) << shift;
    return value;
}

struct rf_wire rf_wire_take(struct rf_wire *from, uint64_t bytes)
{
    const uint64_t start = from->at;
    from->is_damaged |= bytes > rf_wire_left(*from);
    from->at = bytes > rf_wire_left(*from) ? from->end : start + bytes;
    return (struct rf_wire){from->file, start, .end = from->at};
}

struct rf_wire rf_wire_take_counted(struct rf_wire *from)
{
    return rf_wire_take(from, take_fixed(from, 32));
}

bool rf_wire_next(struct rf_wire *message, struct rf_wire_field *field)
{
    if (message->at == message->end || message->is_damaged)
        return false;
    const uint64_t tag = take_varint(message);
    *field = (struct rf_wire_field){tag >> 3, .type = (enum rf_wire_type)(tag & 7)};
    if (field->type == RF_WIRE_VARINT)
        field->value = take_varint(message);
    else if (field->type == RF_WIRE_BYTES)
        field->content = rf_wire_take(message, take_varint(message));
    else if (field->type == RF_WIRE_FIXED32 || field->type == RF_WIRE_FIXED64)
        field->value = take_fixed(message, field->type == RF_WIRE_FIXED32 ? 32 : 64);
    else
        message->is_damaged = true;
    message->is_damaged |= field->number == 0;
    return !message->is_damaged;
}

struct rf_wire_field rf_wire_find(struct rf_wire message, uint64_t number)
{
    struct rf_wire_field found = {0};
    RF_EACH_FIELD (field, &message)
        if (field.number == number)
            found = field;
    return found;
}

void rf_wire_copy(struct rf_wire text, char *out, size_t room)
{
    for (; room > 1 && text.at < text.end && !text.is_damaged; room--)
        *out++ = (char)take_byte(&text);
    *out = '\0';
}

struct rf_phrase rf_wire_phrase(struct rf_wire text)
{
    char bytes[2 * sizeof(struct rf_phrase)];
    rf_wire_copy(text, bytes, sizeof bytes);
    char *repaired = rf_utf8_repair(bytes);
    const struct rf_phrase phrase = rf_phrase("%s", repaired ? repaired : "");
    free(repaired);
    return phrase;
}
