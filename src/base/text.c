#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd, LONGEST_WORD = 127 };

/* Decodes one character of UTF-8 and steps past it. */
static uint32_t next_character(const char **cursor) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) {
        return REPLACEMENT;
    }
    int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return REPLACEMENT;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *cursor += more;
    bool valid = code >= least[more] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid && code != 0xfffe && code != 0xffff ? code : REPLACEMENT;
}

static void write_character(FILE *stream, uint32_t code) {
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    (void)fputc((int)(lead[more] | code >> 6 * more), stream);
    while (more-- > 0) {
        (void)fputc((int)(0x80 | (code >> 6 * more & 0x3f)), stream);
    }
}

static bool is_invisible(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
           code == 0xfeff;
}

void ks_write_json_string(FILE *stream, const char *text) {
    (void)fputc('"', stream);
    while (*text != '\0') {
        uint32_t code = next_character(&text);
        if (code == '"' || code == '\\') {
            (void)fprintf(stream, "\\%c", (int)code);
        } else if (is_invisible(code)) {
            (void)fprintf(stream, "\\u%04x", (unsigned)code);
        } else {
            write_character(stream, code);
        }
    }
    (void)fputc('"', stream);
}

void ks_write_csv_field(FILE *stream, const char *text) {
    char first = text[strspn(text, " ")];
    bool formula = first != '\0' && strchr("=+-@\t\r", first) != NULL;
    bool quoted = formula || strpbrk(text, ",;\"\t\r\n") != NULL;
    (void)fprintf(stream, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    while (*text != '\0') {
        uint32_t code = next_character(&text);
        if (code == '"') {
            (void)fputc('"', stream);
        }
        write_character(stream, code);
    }
    (void)fputs(quoted ? "\"" : "", stream);
}

void ks_format_number(char text[KS_NUMBER_SIZE], double value) {
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, KS_NUMBER_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            return;
        }
    }
}

void ks_append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

static int lesser(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int rows[3][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = lesser(lesser(above[j], row[j - 1]) + 1,
                            above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = lesser(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

void ks_suggestion_offer(ks_suggestion *suggestion, const char *candidate) {
    int typed_length = (int)strnlen(suggestion->typed, LONGEST_WORD);
    int length = (int)strnlen(candidate, LONGEST_WORD);
    int distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    bool part =
        lesser(typed_length, length) >= 3 && (strstr(candidate, suggestion->typed) != NULL ||
                                              strstr(suggestion->typed, candidate) != NULL);
    bool near = part || distance <= 1 + lesser(typed_length, length) / 3;
    if (near && (suggestion->best[0] == '\0' || distance < suggestion->distance)) {
        (void)snprintf(suggestion->best, sizeof suggestion->best, "%s", candidate);
        suggestion->distance = distance;
    }
}
