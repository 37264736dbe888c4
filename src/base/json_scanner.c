#include "base/json_scanner.h"

#include "base/c_locale.h"
#include "base/control_characters.h"

static const char no_memory[] = "no memory";

static bool refill(struct rf_json_scanner *s)
{
    s->buffer_offset += s->end;
    s->at = 0;
    s->end = fread(s->buffer, 1, sizeof s->buffer, s->in);
    return s->end > 0;
}

static inline int peek(struct rf_json_scanner *s)
{
    return s->at < s->end || refill(s) ? (unsigned char)s->buffer[s->at] : EOF;
}

static inline bool take(struct rf_json_scanner *s, int wanted)
{
    return peek(s) == wanted && ++s->at;
}

static bool fail(struct rf_json_scanner *s, const char *damage)
{
    if (!s->damage)
        s->damage = peek(s) == EOF && damage != no_memory ? "the file ends too soon" : damage;
    return false;
}

static inline int after_space(struct rf_json_scanner *s)
{
    for (;; s->at++) {
        const int next = peek(s);
        if (next == '\n') {
            s->newlines++;
            s->line_offset = s->buffer_offset + s->at + 1;
        } else if (next != ' ' && next != '\t' && next != '\r') {
            return next;
        }
    }
}

static inline bool append(struct rf_json_scanner *s, struct rf_json_text *text, const char *bytes,
                          size_t count)
{
    if (text->length + count >= text->capacity) {
        const size_t capacity = 2 * (text->length + count) + 64;
        char *larger = realloc(text->bytes, capacity);
        if (!larger)
            return fail(s, no_memory);
        text->bytes = larger;
        text->capacity = capacity;
    }
    memcpy(text->bytes + text->length, bytes, count);
    text->bytes[text->length += count] = '\0';
    return true;
}

/* The four digits after \u, or 0. */
static uint32_t read_code_unit(struct rf_json_scanner *s)
{
    char digits[5] = "";
    for (int i = 0; i < 4 && peek(s) != EOF; i++)
        digits[i] = s->buffer[s->at++];
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

static bool read_escape(struct rf_json_scanner *s, struct rf_json_text *text)
{
    static const char letters[] = "\"\\/bfnrt";
    for (size_t i = 0; letters[i]; i++)
        if (take(s, letters[i]))
            return append(s, text, &"\"\\/\b\f\n\r\t"[i], 1);
    uint32_t point = take(s, 'u') ? read_code_unit(s) : 0;
    if (point >> 10 == 0x36 && take(s, '\\') && take(s, 'u')) { /* a surrogate pair */
        const uint32_t low = read_code_unit(s);
        point = low >> 10 == 0x37 ? 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF)) : 0;
    }
    if (point == 0 || point >> 11 == 0x1B)
        return fail(s, "an escape stands for no character");
    const size_t count = 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    char bytes[4];
    for (size_t i = count - 1; i > 0; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3F));
    bytes[0] = (char)(count > 1 ? 0xFF00 >> count | point : point);
    return append(s, text, bytes, count);
}

/* Whether eight bytes are ASCII, with no control character, quote or backslash. */
static inline bool are_plain(const char *bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t w;
    memcpy(&w, bytes, sizeof w);
    return !((w | (w - ' ' * ones) | ((w ^ '"' * ones) - ones) | ((w ^ '\\' * ones) - ones)) &
             0x80 * ones);
}

/* From after its opening quote. */
static bool read_text(struct rf_json_scanner *s, struct rf_json_text *text)
{
    unsigned all_bits = 0;
    text->length = 0;
    do {
        if (peek(s) < ' ')
            return fail(s, "a text is not closed, or holds a control character");
        const size_t start = s->at;
        size_t end = start;
        while (end + 8 <= s->end && are_plain(s->buffer + end))
            end += 8;
        for (unsigned char c; end < s->end && (c = s->buffer[end]) >= ' ' && c != '"' && c != '\\';
             end++)
            all_bits |= c;
        s->at = end;
        if (!append(s, text, s->buffer + start, end - start) ||
            (take(s, '\\') && !read_escape(s, text)))
            return false;
    } while (!take(s, '"'));
    for (size_t i = 0, bytes; all_bits >= 0x80 && i < text->length; i += bytes)
        if ((bytes = rf_character_bytes(text->bytes + i)) == 0)
            return fail(s, "a text is not UTF-8");
    return true;
}

/* Adds the digits at `*text` to a whole number, which stops growing past 1e17. Returns how many. */
static inline long add_digits(const char **text, long *whole)
{
    const char *start = *text;
    for (; **text >= '0' && **text <= '9'; ++*text)
        *whole = *whole < (long)1e17 ? 10 * *whole + (**text - '0') : *whole;
    return *text - start;
}

static bool parse_number(const char *text, double *out)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *c = text + (*text == '-');
    const bool starts_with_zero = *c == '0';
    long whole = 0;
    long exponent = 0;
    long decimals = 0;
    const long digits = add_digits(&c, &whole);
    if (digits == 0 || (starts_with_zero && digits > 1) ||
        (*c == '.' && (c++, decimals = add_digits(&c, &whole)) == 0))
        return false;
    if (*c == 'e' || *c == 'E') {
        const long sign = *++c == '-' ? -1 : 1;
        c += *c == '-' || *c == '+';
        if (add_digits(&c, &exponent) == 0)
            return false;
        exponent *= sign;
    }
    exponent -= decimals;
    /* Both factors are then exact, so one rounding gives what strtod would, five times sooner. */
    if (whole < 1L << 53 && labs(exponent) < (long)RF_COUNT(powers)) {
        const double exact = (*text == '-' ? -1 : 1) * (double)whole;
        *out = exponent < 0 ? exact / powers[-exponent] : exact * powers[exponent];
    } else {
        RF_IN_C_LOCALE;
        *out = strtod(text, NULL);
    }
    return !*c && isfinite(*out);
}

/* More than a number, true, false or null has; a word that is none of them is refused. */
static inline bool is_in_word(int c)
{
    return c > ' ' && c != ',' && (c | ' ') != '}';
}

static bool read_word(struct rf_json_scanner *s)
{
    s->text.length = 0;
    do {
        const size_t start = s->at;
        size_t end = start;
        while (end < s->end && is_in_word(s->buffer[end]))
            end++;
        s->at = end;
        if (!append(s, &s->text, s->buffer + start, s->at - start))
            return false;
    } while (is_in_word(peek(s)));
    const char *word = s->text.bytes;
    s->type = *word == 'n' ? RF_JSON_NULL : *word > '9' ? RF_JSON_FLAG : RF_JSON_NUMBER;
    s->number = *word == 't';
    return parse_number(word, &s->number) || strcmp(word, "null") == 0 ||
           strcmp(word, "true") == 0 || strcmp(word, "false") == 0 ||
           fail(s, "a value is expected");
}

static inline bool take_mark(struct rf_json_scanner *s, int mark, const char *damage)
{
    return (after_space(s) == mark && ++s->at) || fail(s, damage);
}

bool rf_json_next(struct rf_json_scanner *s)
{
    const int closer = s->depth > 0 ? s->closers[s->depth - 1] : EOF;
    if (s->damage || (s->depth == 0 && s->follows_value))
        return false;
    if (s->depth > 0 && after_space(s) == closer) {
        s->at++;
        s->depth--;
        s->follows_value = true;
        return false;
    }
    if (s->follows_value && !take_mark(s, ',', "a comma or a closing bracket is expected"))
        return false;
    if (closer == '}' && !(take_mark(s, '"', "a key is expected") && read_text(s, &s->key) &&
                           take_mark(s, ':', "a colon is expected")))
        return false;
    const int first = after_space(s);
    s->follows_value = first != '[' && first != '{';
    s->type = first == '[' ? RF_JSON_LIST : first == '{' ? RF_JSON_OBJECT : RF_JSON_TEXT;
    if (s->follows_value)
        return take(s, '"') ? read_text(s, &s->text) : read_word(s);
    if (s->depth == RF_JSON_MOST_DEPTH)
        return fail(s, "its depth of nesting passes 2,048");
    s->closers[s->depth++] = first == '[' ? ']' : '}';
    s->at++;
    return true;
}

void rf_json_leave(struct rf_json_scanner *s, int depth)
{
    while (s->depth > depth && !s->damage)
        rf_json_next(s);
}

enum rf_status rf_json_finish(struct rf_json_scanner *s, struct rf_error *err)
{
    if (s->depth == 0 && !s->damage && after_space(s) != EOF)
        fail(s, "the end of the file is expected");
    free(s->key.bytes);
    free(s->text.bytes);
    if (ferror(s->in))
        return RF_FAIL(err, RF_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (s->damage == no_memory)
        return RF_FAIL_NO_MEMORY(err);
    if (!s->damage)
        return RF_OK;
    return RF_FAIL(err, RF_ERR_INPUT,
                   "damaged JSON at line %zu, column %zu: %s; copy the file again", s->newlines + 1,
                   s->buffer_offset + s->at - s->line_offset + 1, s->damage);
}
