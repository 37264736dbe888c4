#include "render/user_text.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <wchar.h>

/* Whatever the program's own locale is. */
static size_t columns_of(uint32_t point)
{
    if (point < 0x300)
        return 1;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!utf8)
        return 1;
    locale_t before = uselocale(utf8);
    const int columns = wcwidth((wchar_t)point);
    uselocale(before);
    freelocale(utf8);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t rf_text_width(const char *text, size_t bytes)
{
    size_t width = 0;
    for (size_t at = 0; at < bytes;) {
        uint32_t point;
        const size_t control = rf_control_bytes(text + at);
        at += rf_character_decode(text + at, &point);
        width += control ? 1 : columns_of(point);
    }
    return width;
}

void rf_text_cut(char *text, size_t width)
{
    const size_t length = strlen(text);
    if (width < 4 || rf_text_width(text, length) <= width)
        return;
    size_t kept = 0;
    uint32_t point;
    for (size_t used = 0, next;
         (next = rf_character_decode(text + kept, &point)), kept + next + 3 <= length; kept += next)
        if ((used += rf_text_width(text + kept, next)) > width - 3)
            break;
    memcpy(text + kept, "...", 4);
}

void rf_write_plain(FILE *out, const char *text, size_t bytes)
{
    for (size_t i = 0; i < bytes;) {
        const size_t control = rf_control_bytes(text + i);
        fputc(control ? '?' : text[i], out);
        i += control ? control : 1;
    }
}

void rf_write_escaped(FILE *out, const char *text, const char *const escapes[128])
{
    while (*text) {
        const unsigned char byte = (unsigned char)*text;
        const size_t control = byte >= ' ' && byte <= '~' ? 0 : rf_control_bytes(text);
        if (byte < 128 && escapes[byte])
            fputs(escapes[byte], out);
        else
            putc_unlocked(control ? ' ' : byte, out);
        text += control ? control : 1;
    }
}

size_t rf_terminal_width(FILE *out)
{
    const long narrowest = 40;
    const char *setting = getenv("COLUMNS");
    struct winsize window = {0};
    long columns = setting ? strtol(setting, NULL, 10) : 0;
    if (columns <= 0 && ioctl(fileno(out), TIOCGWINSZ, &window) == 0)
        columns = window.ws_col;
    if (columns <= 0)
        return SIZE_MAX;
    return (size_t)(columns < narrowest ? narrowest : columns);
}
