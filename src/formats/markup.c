#include "formats/markup.h"

#include <string.h>

#include "base/decode.h"

// The bytes that a character takes in its shortest form, or 0 if XML has no such character.
static long encoded_length(uint32_t code) {
    if (code < 0x800) return code < 0x80 ? 1 : 2;
    if (code < 0x10000) return (code >= 0xd800 && code <= 0xdfff) || code >= 0xfffe ? 0 : 3;
    return code <= 0x10ffff ? 4 : 0;
}

void text_xml(Text *text, const char *string) {
    while (*string) {
        const char *start = string;
        unsigned char lead = *start;
        uint32_t code = utf8_next(&string);
        long promised = lead < 0x80                  ? 1
                        : lead < 0xc0 || lead > 0xf4 ? -1
                        : lead < 0xe0                ? 2
                        : lead < 0xf0                ? 3
                                                     : 4;
        if (string - start != promised || encoded_length(code) != promised)
            text_add(text, "\uFFFD");
        else if (code < ' ')
            text_add(text, " ");
        else if (strchr("<>&\"'", lead))
            text_format(text, "&#%u;", code);
        else
            text_append(text, start, promised);
    }
}

void svg_begin(Text *svg, double width, double height, uint32_t paper, uint32_t ink) {
    text_format(
        svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%d\" fill=\"#%06x\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
        width, height, width, height, SVG_FONT_SIZE, ink, paper);
}

void svg_text(Text *svg, double x, double y, Anchor anchor, const char *attributes, const char *string) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    text_format(svg, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, anchors[anchor], attributes);
    text_xml(svg, string);
    text_add(svg, "</text>\n");
}

double svg_text_width(const char *string) {
    enum { FIRST_WIDE_SCRIPT = 0x2e80 };
    double ems = 0;
    while (*string) {
        uint32_t code = utf8_next(&string);
        if (code >= FIRST_WIDE_SCRIPT)
            ems += 1;
        else if (code < 0x80 && strchr(" .,:;!|'()[]/-ijltfr", (int)code))
            ems += 0.36;
        else
            ems += (code >= 'A' && code <= 'Z') || code == 'm' || code == 'w' ? 0.8 : 0.6;
    }
    return ems * SVG_FONT_SIZE;
}
