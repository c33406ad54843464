#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/knitout/reader.h"

static const char VERSION_MARK[] = ";!knitout-",
                  SOURCE_MARK[] = ";!source:", NO_BREAK_SPACE[] = "\xc2\xa0",
                  PNG_MARK[] = "\x89PNG", BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

void ks_knitout_warn(ks_knitout *program, const char *format, ...) {
    char line[KS_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (strlen(program->warning) + strlen(line) + 2 < sizeof program->warning) {
        ks_append(program->warning, sizeof program->warning, "%s%s",
                  program->warning[0] != '\0' ? "\n" : "", line);
    }
}

void ks_print_warnings(FILE *log, const char *warning) {
    while (*warning != '\0') {
        const size_t length = strcspn(warning, "\n");
        (void)fprintf(log, "knitsim: warning: %.*s\n", (int)length, warning);
        warning += length + (warning[length] == '\n');
    }
}

typedef struct line {
    char text[KS_MAX_LINE_BYTES + 1];
    size_t length; /* in the file, which may be more than `text` keeps */
    bool is_binary;
} line;

/* A line ends with LF, CR or both. */
static bool read_line(FILE *stream, line *read) {
    int c = getc_unlocked(stream);
    if (c == EOF) {
        return false;
    }
    read->length = 0;
    for (; c != EOF && c != '\n' && c != '\r' && c != 0; c = getc_unlocked(stream)) {
        if (read->length++ < KS_MAX_LINE_BYTES) {
            read->text[read->length - 1] = (char)c;
        }
    }
    read->is_binary = c == 0;
    read->text[read->length < KS_MAX_LINE_BYTES ? read->length : KS_MAX_LINE_BYTES] = '\0';
    if (c == '\r' && (c = getc_unlocked(stream)) != '\n') {
        (void)ungetc(c, stream);
    }
    return true;
}

static bool starts_with(const char *text, const char *mark) {
    return strncasecmp(text, mark, strlen(mark)) == 0;
}

/* The bytes before a line's first word. */
static size_t margin_of(const char *text) {
    const size_t mark = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return mark + strspn(text + mark, " \t\r\n");
}

bool ks_is_knitout(const char *path, const char *head) {
    if (starts_with(head, PNG_MARK)) {
        return false;
    }
    static const char *const openings[] = {";", "in ", "inhook ", "rack ", "x-stitch-number "};
    const char *suffix = strrchr(path, '.');
    bool is =
        suffix != NULL && (strcasecmp(suffix, ".k") == 0 || strcasecmp(suffix, ".knitout") == 0);
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        is = is || starts_with(head + margin_of(head), openings[i]);
    }
    return is;
}

bool ks_is_knitout_file(const char *path) {
    char head[256] = "";
    FILE *stream = fopen(path, "rb");
    if (stream != NULL) {
        head[fread(head, 1, sizeof head - 1, stream)] = '\0';
        (void)fclose(stream);
    }
    return ks_is_knitout(path, head);
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]) != NULL; end--) {
        text[end - 1] = '\0';
    }
    return text;
}

/* Cuts `;;Name: value` in two. */
static bool split_header(char *text, char **name, char **value) {
    char *colon = strchr(text, ':');
    if (!starts_with(text, ";;") || colon == NULL) {
        return false;
    }
    *colon = '\0';
    *name = trim(text + 2);
    *value = trim(colon + 1);
    return true;
}

void ks_knitout_read_headers(FILE *stream, ks_header_reader *take, void *context) {
    line read;
    for (int number = 1; number <= KS_MAX_LINES && read_line(stream, &read); number++) {
        char *text = read.text + margin_of(read.text);
        char *name, *value;
        if (split_header(text, &name, &value)) {
            take(context, number, name, value);
        } else if (*text != ';' && *text != '\0') {
            return;
        }
    }
}

static bool read_comment(ks_knitout_reader *reader, char *text, ks_error *error) {
    if (starts_with(text, VERSION_MARK) && strtol(text + strlen(VERSION_MARK), NULL, 10) > 2) {
        ks_knitout_warn(reader->program, "%s is newer than knitout 2, and is read as that version",
                        reader->name);
    }
    char *name, *value;
    return !split_header(text, &name, &value) || strcasecmp(name, "Carriers") != 0 ||
           ks_read_carriers(reader, value, error);
}

/* Sets `source` to the line's `;!source:`, if it has one. */
static bool read_words(ks_knitout_reader *reader, line *read, const char **source,
                       ks_error *error) {
    if (reader->state.line == 1 && starts_with(read->text, PNG_MARK)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "this is an image, not knitout. Name it as chart.image");
    }
    if (read->is_binary) {
        return ks_fail(error, KS_BAD_INPUT,
                       "this is not UTF-8 text; it may be UTF-16, or a compiled program. Save the "
                       "knitout as UTF-8");
    }
    char *text = read->text + margin_of(read->text);
    char *comment = strchr(text, ';');
    if (comment == text) {
        return read_comment(reader, text, error);
    }
    if (comment != NULL) {
        const char *mark = strstr(comment, SOURCE_MARK);
        *source = mark != NULL ? mark + strlen(SOURCE_MARK) : NULL;
        *comment = '\0';
    } else if (read->length > KS_MAX_LINE_BYTES) {
        return ks_fail(error, KS_BAD_INPUT,
                       "the line is longer than %d bytes. Write one operation a line",
                       KS_MAX_LINE_BYTES);
    }
    if (strstr(text, NO_BREAK_SPACE) != NULL) {
        return ks_fail(error, KS_BAD_INPUT,
                       "it has a no-break space, as text from a web page may. Type a plain one");
    }
    char *words[KS_MOST_WORDS];
    int count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(text, " \t", &rest); word != NULL && count < KS_MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest)) {
        words[count++] = word;
    }
    return count == 0 || ks_read_operation(reader, words, count, error);
}

bool ks_knitout_read(FILE *stream, const char *name, ks_knitout *program, ks_obeyer *obey,
                     void *context, ks_error *error) {
    *program = (ks_knitout){.stitch_count = 1};
    ks_knitout_reader reader = {program, name, obey, context, .state.line = 0};
    line read;
    while (read_line(stream, &read)) {
        const char *source = NULL;
        bool ok = ++reader.state.line <= KS_MAX_LINES ||
                  ks_fail(error, KS_BAD_INPUT, "that is past the limit. Split the program");
        if (!ok || !read_words(&reader, &read, &source, error)) {
            return ks_fail(error, error->status, "%s:%d%s%.200s%s: %s", name, reader.state.line,
                           source != NULL ? " (source:" : "", source != NULL ? source : "",
                           source != NULL ? ")" : "", error->message);
        }
    }
    return !ferror(stream) ||
           ks_fail(error, errno == EIO ? KS_IO_FAILURE : KS_BAD_INPUT,
                   "%s: cannot read the program: %s. Name a knitout file", name, strerror(errno));
}
