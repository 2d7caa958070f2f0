#include "base/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BLOCK = 4096, MEGABYTE = 1 << 20 };

static bool refuse_size(const char *path, size_t limit, Text *error) {
    if (limit % MEGABYTE) return refuse(error, "%s is larger than the limit of %zu bytes", path, limit);
    return refuse(error, "%s is larger than the limit of %zu MB", path, limit / MEGABYTE);
}

static bool read_all(int file, const char *path, size_t limit, Text *bytes, Text *error) {
    struct stat status;
    size_t expected = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > limit) return refuse_size(path, limit, error);
    vec_reserve(bytes, expected + READ_BLOCK);
    for (size_t start = bytes->count; bytes->count - start <= limit;) {
        vec_reserve(bytes, READ_BLOCK / 2);
        ssize_t got = read(file, bytes->at + bytes->count, bytes->capacity - bytes->count);
        if (got == 0) return true;
        if (got > 0) bytes->count += (size_t)got;
        if (got < 0 && errno != EINTR) return refuse(error, "cannot read %s: %s", path, strerror(errno));
    }
    return refuse_size(path, limit, error);
}

bool read_file(const char *path, size_t limit, Text *bytes, Text *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return refuse(error, "cannot read %s: %s", path, strerror(errno));
    bool done = read_all(file, path, limit, bytes, error);
    close(file);
    text_string(bytes);
    return done;
}

uint32_t utf8_next(const char **at) {
    uint32_t code = (unsigned char)*(*at)++;
    if (code < 0x80) return code;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    code &= 0x3fU >> more;
    for (; more && (**at & 0xc0) == 0x80; more--) code = code << 6 | (*(*at)++ & 0x3f);
    return code;
}

// Steps over a character that is not ASCII. Overlong forms and surrogates are not valid.
static bool skip_sequence(const char **at) {
    const char *start = *at;
    unsigned char lead = (unsigned char)*start;
    if (lead < 0xc2 || lead > 0xf4) return false;
    uint32_t code = utf8_next(at);
    if (lead < 0xe0) return *at - start == 2;
    if (lead < 0xf0) return *at - start == 3 && code >= 0x800 && (code < 0xd800 || code > 0xdfff);
    return *at - start == 4 && code >= 0x10000 && code <= 0x10ffff;
}

static bool is_utf8(const Text *text) {
    for (const char *at = text->at, *end = at + text->count; at < end;) {
        uint64_t word = UINT64_MAX;
        if (end - at >= 8) memcpy(&word, at, 8);
        if (!(word & 0x8080808080808080))
            at += 8;
        else if (!(*at & 0x80))
            at++;
        else if (!skip_sequence(&at))
            return false;
    }
    return true;
}

// With `lenient`, a byte that the charset lacks becomes the replacement character.
static bool convert(Text *text, const char *charset, bool lenient, Text *error) {
    iconv_t converter = iconv_open("UTF-8", charset);
    if (converter == (iconv_t)-1) return refuse(error, "the character set %s is unknown", charset);
    Text out = {0};
    char *from = text->at;
    size_t left = text->count;
    while (left) {
        vec_reserve(&out, left + 16);
        char *to = out.at + out.count;
        size_t room = out.capacity - out.count;
        bool stuck = iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno != E2BIG;
        out.count = (size_t)(to - out.at);
        if (!stuck) continue;
        if (!lenient) break;
        text_add(&out, "\uFFFD");
        from++;
        left--;
    }
    iconv_close(converter);
    if (left) {
        vec_free(&out);
        return refuse(error, "the text is not valid %s at byte %zu", charset, text->count - left + 1);
    }
    vec_free(text);
    *text = out;
    text_string(text);
    return true;
}

static bool starts_with(const Text *text, const char *mark, size_t length) {
    return text->count >= length && memcmp(text->at, mark, length) == 0;
}

// Text in UTF-16 without a mark shows itself by the zero in its first character.
static const char *evident_charset(const Text *text, const char *declared) {
    if (starts_with(text, "\xef\xbb\xbf", 3)) return "UTF-8";
    if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0\xfe\xff", 4)) return "UTF-32";
    if (starts_with(text, "\xff\xfe", 2) || starts_with(text, "\xfe\xff", 2)) return "UTF-16";
    if (declared && *declared) return declared;
    if (text->count < 2 || text->count % 2 || !text->at[0] == !text->at[1]) return NULL;
    return text->at[0] ? "UTF-16LE" : "UTF-16BE";
}

static void unify_line_ends(Text *text) {
    char *to = memchr(text->at, '\r', text->count);
    if (!to) return;
    for (const char *from = to, *end = text->at + text->count; from < end; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    text->count = (size_t)(to - text->at);
    *to = '\0';
}

bool decode_text(Text *text, const char *charset, Text *error) {
    text_string(text);
    charset = evident_charset(text, charset);
    if (charset && strcasecmp(charset, "UTF-8") != 0) {
        if (!convert(text, charset, false, error)) return false;
    } else if (!is_utf8(text)) {
        if (!convert(text, charset ? charset : "WINDOWS-1252", true, error)) return false;
    }
    if (starts_with(text, "\xef\xbb\xbf", 3)) {
        text->count -= 3;
        memmove(text->at, text->at + 3, text->count + 1);
    }
    unify_line_ends(text);
    return true;
}
