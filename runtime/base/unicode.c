#include "base/unicode.h"

// Neither iconv nor the C library's own functions work without loading a module or a locale first,
// which takes longer than a small model's whole run.

size_t utf8_to_utf16(const char *utf8, size_t length, uint16_t *units) {
    const unsigned char *at = (const unsigned char *)utf8, *end = at + length;
    size_t count = 0;
    while (at < end) {
        uint32_t code = *at++;
        if (code >= 0x80) {
            int more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : code >= 0xC2 ? 1 : -1;
            for (code &= 0x3Fu >> (more & 3); more > 0 && at < end && (*at & 0xC0) == 0x80; more--)
                code = code << 6 | (*at++ & 0x3F);
            if (more || code > 0x10FFFF) code = 0xFFFD;
        }
        if (code > 0xFFFF) units[count++] = (uint16_t)(0xD7C0 + (code >> 10));
        units[count++] = (uint16_t)(code > 0xFFFF ? 0xDC00 | (code & 0x3FF) : code);
    }
    return count;
}

void text_utf16(Text *text, const uint16_t *units, size_t length) {
    vec_reserve(text, 3 * length + 1);
    char *out = text->at + text->count;
    for (size_t i = 0; i < length; i++) {
        uint32_t code = units[i];
        bool is_pair = code >> 10 == 0x36 && i + 1 < length && units[i + 1] >> 10 == 0x37;
        if (is_pair) code = ((code - 0xD7C0) << 10) | (units[++i] & 0x3FF);
        if (code >> 11 == 0x1B) code = '?';
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char)(more ? 0xFF80 >> more | code >> 6 * more : code);
        while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    *out = '\0';
    text->count = (size_t)(out - text->at);
}
