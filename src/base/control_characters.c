#include "base/control_characters.h"

size_t rf_character_bytes(const char *text)
{
    const unsigned char *s = (const unsigned char *)text;
    if (s[0] < 0x80)
        return 1;
    if (s[0] < 0xC2 || s[0] > 0xF4)
        return 0;
    const size_t bytes = 2U + (s[0] >= 0xE0) + (s[0] >= 0xF0);
    for (size_t i = 1; i < bytes; i++)
        if ((s[i] & 0xC0) != 0x80)
            return 0;
    const bool is_overlong = (s[0] == 0xE0 && s[1] < 0xA0) || (s[0] == 0xF0 && s[1] < 0x90);
    const bool is_no_character = (s[0] == 0xED && s[1] > 0x9F) || (s[0] == 0xF4 && s[1] > 0x8F);
    return is_overlong || is_no_character ? 0 : bytes;
}

size_t rf_character_decode(const char *text, uint32_t *point)
{
    const unsigned char *s = (const unsigned char *)text;
    const size_t bytes = rf_character_bytes(text);
    *point = bytes > 1 ? s[0] & (0x7FU >> bytes) : s[0];
    for (size_t i = 1; i < bytes; i++)
        *point = *point << 6 | (s[i] & 0x3F);
    return bytes > 0 ? bytes : 1;
}

static bool is_control(uint32_t point)
{
    static const uint32_t controls[][2] = {
        {0x00, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF}};
    for (size_t i = 0; i < RF_COUNT(controls); i++)
        if (point >= controls[i][0] && point <= controls[i][1])
            return true;
    return false;
}

size_t rf_control_bytes(const char *text)
{
    uint32_t point;
    const size_t bytes = rf_character_decode(text, &point);
    const bool is_within_character = ((unsigned char)*text & 0xC0) == 0x80;
    return !is_within_character && is_control(point) ? bytes : 0;
}

void rf_controls_blank(char *text)
{
    char *out = text;
    while (*text) {
        uint32_t point;
        const size_t bytes = rf_character_decode(text, &point);
        const size_t kept = is_control(point) ? 1 : bytes;
        memmove(out, is_control(point) ? " " : text, kept);
        out += kept;
        text += bytes;
    }
    *out = '\0';
}
