#include "base/json_scanner.h"

#include <endian.h>

#include "base/c_locale.h"
#include "base/control_characters.h"

enum { SHORT_TEXT_BYTES = 32, LOOKAHEAD_BYTES = 256, LONGEST_TEXT_BYTES = 1 << 30 };

static const char no_memory[] = "no memory";
const char rf_json_ends_too_soon[] = "the file ends too soon";

/* Keeps what is unread, and what follows the mark unless that is long. */
static bool refill(struct rf_json_scanner *s)
{
    const bool keeps_mark = s->mark.offset >= s->buffer_offset &&
                            s->buffer_offset + s->end - s->mark.offset <= RF_JSON_BUFFER_BYTES / 2;
    const size_t dropped = keeps_mark ? s->mark.offset - s->buffer_offset : s->at;
    memmove(s->buffer, s->buffer + dropped, s->end - dropped);
    s->buffer_offset += dropped;
    s->at -= dropped;
    s->end -= dropped;
    const size_t count = fread(s->buffer + s->end, 1, RF_JSON_BUFFER_BYTES - s->end, s->in);
    s->buffer[s->end += count] = '\0';
    return count > 0;
}

static inline int peek(struct rf_json_scanner *s)
{
    return s->at < s->end || refill(s) ? (unsigned char)s->buffer[s->at] : EOF;
}

static const char *look_ahead(struct rf_json_scanner *s)
{
    if (s->end - s->at < LOOKAHEAD_BYTES && !feof(s->in))
        refill(s);
    return s->buffer + s->at;
}

static inline bool take(struct rf_json_scanner *s, int wanted)
{
    return peek(s) == wanted && ++s->at;
}

static bool fail(struct rf_json_scanner *s, const char *damage)
{
    if (!s->damage)
        s->damage = peek(s) == EOF && damage != no_memory ? rf_json_ends_too_soon : damage;
    return false;
}

static int after_long_space(struct rf_json_scanner *s)
{
    for (;; s->at++) {
        const char *c = s->buffer + s->at;
        while (*c == ' ')
            c++;
        s->at = (size_t)(c - s->buffer);
        const int next = peek(s);
        if (next == '\n') {
            s->newlines++;
            s->line_offset = s->buffer_offset + s->at + 1;
        } else if (next != ' ' && next != '\t' && next != '\r') {
            return next;
        }
    }
}

static inline int after_space(struct rf_json_scanner *s)
{
    s->at += s->buffer[s->at] == ' ';
    const int next = (unsigned char)s->buffer[s->at];
    return next > ' ' ? next : after_long_space(s);
}

bool rf_json_text_reserve(struct rf_json_text *text, size_t count)
{
    const size_t length = text->length + count;
    if (length < text->capacity)
        return true;
    const size_t capacity = 2 * length + 64;
    char *larger = length <= LONGEST_TEXT_BYTES ? realloc(text->bytes, capacity) : NULL;
    if (larger)
        *text = (struct rf_json_text){larger, text->length, capacity};
    return larger;
}

bool rf_json_text_append(struct rf_json_text *text, const char *bytes, size_t count)
{
    if (!rf_json_text_reserve(text, count))
        return false;
    memcpy(text->bytes + text->length, bytes, count);
    text->bytes[text->length += count] = '\0';
    return true;
}

static bool append(struct rf_json_scanner *s, struct rf_json_text *text, const char *bytes,
                   size_t count)
{
    return rf_json_text_append(text, bytes, count) || fail(s, no_memory);
}

/* Makes the buffer's next bytes the text. Most are short, and a copy of fixed size is no call. */
static inline bool take_bytes(struct rf_json_scanner *s, struct rf_json_text *text, size_t count)
{
    const char *bytes = s->buffer + s->at;
    s->at += count;
    text->length = 0;
    if (count > SHORT_TEXT_BYTES || text->capacity <= SHORT_TEXT_BYTES)
        return append(s, text, bytes, count);
    memcpy(text->bytes, bytes, SHORT_TEXT_BYTES);
    text->bytes[text->length = count] = '\0';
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

/* The bytes before the first that is a control character, a quote, a backslash or beyond ASCII. */
static inline size_t plain_bytes(const char *text)
{
    const uint64_t ones = 0x0101010101010101;
    for (size_t count = 0;; count += sizeof(uint64_t)) {
        uint64_t w;
        memcpy(&w, text + count, sizeof w);
        w = le64toh(w);
        w |= (w - ' ' * ones) | ((w ^ '"' * ones) - ones) | ((w ^ '\\' * ones) - ones);
        if (w & 0x80 * ones)
            return count + (size_t)__builtin_ctzll(w & 0x80 * ones) / 8;
    }
}

static const char *past_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Whether what follows a quote in a value is what follows a value. */
static bool ends_value(const struct rf_json_scanner *s, const char *after)
{
    const int closer = s->depth > 0 ? s->closers[s->depth - 1] : '\0';
    const char *mark = past_space(after);
    const char *next = *mark ? past_space(mark + 1) : mark;
    if (!*next || *mark == closer)
        return strchr(",]}", *next);
    if (*mark != ',' || closer == ']' || *next != '"')
        return *mark == ',' && (closer == ']' || *next == closer);
    const char *key_end = next + 1 + plain_bytes(next + 1);
    return !*key_end || (*key_end == '"' && *past_space(key_end + 1) == ':');
}

/* Takes a quote, backslash or control character as itself, unless it does what JSON says. A NUL,
 * or what input.h makes of one, stands for lost data, and would join one text to another. */
static bool forgive_character(struct rf_json_scanner *s, struct rf_json_text *text)
{
    const char *c = look_ahead(s);
    if (*c == '"' && (text == &s->key || ends_value(s, c + 1)))
        return false;
    if (*c == '\\' && c[1] && strchr("\"\\", c[1]) && !(c[1] == '"' && ends_value(s, c + 2)))
        return false;
    if (!*c || *c == '\x1A')
        return false;
    s->at++;
    return append(s, text, *c < ' ' ? " " : c, 1);
}

static bool check_utf8(struct rf_json_scanner *s, struct rf_json_text *text)
{
    for (size_t i = 0, bytes; i < text->length; i += bytes ? bytes : 1) {
        if ((bytes = rf_character_bytes(text->bytes + i)) == 0 && !s->forgives)
            return fail(s, "a text is not UTF-8");
        if (bytes == 0)
            text->bytes[i] = '?';
    }
    return true;
}

static bool read_rest_of_text(struct rf_json_scanner *s, struct rf_json_text *text)
{
    for (bool is_ascii = true;;) {
        const int next = peek(s);
        const size_t count = next >= 0x80 ? 1 : plain_bytes(s->buffer + s->at);
        is_ascii &= next < 0x80;
        s->at += count;
        if (count > 0)
            append(s, text, s->buffer + s->at - count, count);
        else if (s->forgives && forgive_character(s, text))
            continue;
        else if (take(s, '"'))
            return is_ascii || check_utf8(s, text);
        else if (take(s, '\\'))
            read_escape(s, text);
        else
            fail(s, "a text is not closed, or holds a control character");
        if (s->damage)
            return false;
    }
}

/* From after its opening quote. */
static inline bool read_text(struct rf_json_scanner *s, struct rf_json_text *text)
{
    if (!take_bytes(s, text, plain_bytes(s->buffer + s->at)))
        return false;
    return (s->buffer[s->at] == '"' && !s->forgives && ++s->at) || read_rest_of_text(s, text);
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

/* As printf and Python write it. */
static bool is_not_finite(const char *word)
{
    static const char *const words[] = {"nan", "inf", "infinity"};
    return rf_name_index(words, RF_COUNT(words), word + (*word == '-')) >= 0;
}

static bool read_any_word(struct rf_json_scanner *s)
{
    s->text.length = 0;
    do {
        const size_t start = s->at;
        size_t end = start;
        while (end < s->end && is_in_word((unsigned char)s->buffer[end]))
            end++;
        s->at = end;
        if (!append(s, &s->text, s->buffer + start, s->at - start))
            return false;
    } while (is_in_word(peek(s)));
    const char *word = s->text.bytes;
    s->type = *word == 'n' ? RF_JSON_NULL : *word > '9' ? RF_JSON_FLAG : RF_JSON_NUMBER;
    s->number = *word == 't';
    const bool is_missing =
        !*word &&
        (peek(s) == ',' || (peek(s) == '}' && s->depth > 0 && s->closers[s->depth - 1] == '}'));
    if (s->forgives && (*word ? is_not_finite(word) : is_missing)) {
        s->type = RF_JSON_NULL;
        return true;
    }
    return parse_number(word, &s->number) || strcmp(word, "null") == 0 ||
           strcmp(word, "true") == 0 || strcmp(word, "false") == 0 ||
           fail(s, "a value is expected");
}

/* Most words are whole numbers. */
static inline bool read_word(struct rf_json_scanner *s)
{
    const char *digits = s->buffer + s->at;
    uint64_t whole = 0;
    size_t count = 0;
    for (unsigned digit; (digit = (unsigned)(digits[count] - '0')) < 10; count++)
        whole = 10 * whole + digit;
    if (count == 0 || count > 18 || (*digits == '0' && count > 1) || !digits[count] ||
        is_in_word((unsigned char)digits[count]))
        return read_any_word(s);
    s->type = RF_JSON_NUMBER;
    s->number = (double)(int64_t)whole;
    return take_bytes(s, &s->text, count);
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
    int next = after_space(s);
    if (s->follows_value && next != closer) {
        if (!take_mark(s, ',', "a comma or a closing bracket is expected"))
            return false;
        next = s->forgives ? after_space(s) : ',';
    }
    if (s->depth > 0 && next == closer) {
        s->at++;
        s->depth--;
        s->follows_value = true;
        return false;
    }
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

void rf_json_mark(struct rf_json_scanner *s)
{
    s->mark = (struct rf_json_place){s->buffer_offset + s->at, s->depth,
                                     s->closers[s->depth - (s->depth > 0)], s->follows_value};
}

bool rf_json_go_back(struct rf_json_scanner *s)
{
    const size_t offset = s->buffer_offset + s->at;
    if (s->damage == no_memory || s->mark.offset < s->buffer_offset ||
        s->reread_bytes > 4 * offset + RF_JSON_BUFFER_BYTES)
        return false;
    s->reread_bytes += offset - s->mark.offset;
    s->at = s->mark.offset - s->buffer_offset;
    s->depth = s->mark.depth;
    s->closers[s->depth - (s->depth > 0)] = s->mark.closer;
    s->follows_value = s->mark.follows_value;
    s->damage = NULL;
    return true;
}

bool rf_json_resume(struct rf_json_scanner *s, rf_json_landmark *landmark, void *user)
{
    const char *open = NULL;
    if (after_space(s) == ',' && ++s->at)
        after_space(s);
    while (!open && s->damage != no_memory && peek(s) != EOF) {
        s->at++;
        open = landmark(look_ahead(s), user);
    }
    if (!open)
        return false;
    s->depth = (int)strlen(open);
    memcpy(s->closers, open, (size_t)s->depth);
    s->follows_value = false;
    s->damage = NULL;
    return true;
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
