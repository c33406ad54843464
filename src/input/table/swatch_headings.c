#include "input/table/swatch_headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static const double INCH = 25.4;

/* A ball band gives 10 cm and 4 in as one length. */
static const double SAME_SPAN = 0.02;

/* Keeps letters and numbers, and spells out the signs that mean something. */
static void squash(const char *heading, char letters[KS_HEADING_SIZE]) {
    static const char *const signs[][2] = {{"/", "per"},     {"\"", "in"},         {"''", "in"},
                                           {"\u2033", "in"}, {"\u201d", "in"},     {"\u00b2", "2"},
                                           {"%", "%"},       {"\u207b\u00b9", "1"}};
    letters[0] = '\0';
    for (const char *c = heading; *c != '\0'; c++) {
        bool is_point = (*c == '.' || *c == ',') && c > heading && isdigit((unsigned char)c[-1]) &&
                        isdigit((unsigned char)c[1]);
        if (is_point || isalnum((unsigned char)*c)) {
            ks_append(letters, KS_HEADING_SIZE, "%c", is_point ? '.' : tolower((unsigned char)*c));
        }
        for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
            if (strncmp(c, signs[i][0], strlen(signs[i][0])) == 0) {
                ks_append(letters, KS_HEADING_SIZE, "%s", signs[i][1]);
            }
        }
    }
}

/* Passes over the first of the words, which stand between bars, that the text starts with. */
static bool take(const char **text, const char *words) {
    while (*words != '\0') {
        size_t length = strcspn(words, "|");
        if (strncmp(*text, words, length) == 0) {
            *text += length;
            return true;
        }
        words += length + (words[length] == '|');
    }
    return false;
}

/* Such as `10cm` or `inch`; 0 if there is none. */
static double take_span(const char **text) {
    char number[KS_HEADING_SIZE] = "";
    ks_append(number, sizeof number, "%.*s", (int)strspn(*text, "0123456789."), *text);
    *text += strlen(number);
    double count = 1;
    ks_error ignored;
    if (number[0] != '\0' && !ks_quantity_parse(number, KS_PURE_NUMBER, &count, &ignored)) {
        return 0;
    }
    return count * (take(text, "inches|inch|in")                                     ? INCH
                    : take(text, "cm|centimetres|centimeters|centimetre|centimeter") ? 10
                    : take(text, "mm")                                               ? 1
                    : take(text, "dm")                                               ? 100
                                                                                     : 0);
}

static const char *const NOUNS[] = {"wales|wale|stitches|stitch|sts|st",
                                    "courses|course|rows|row|rounds|rnds"};

/* Such as `wpi` or `sts per 4 in`; 0 if there is none. */
static double take_gauge(const char **text, int axis) {
    static const char *const initials[] = {"wp|sp", "cp|rp"};
    if (take(text, initials[axis])) {
        return take(text, "i") ? INCH : take(text, "cm|c") ? 10 : 0;
    }
    if (!take(text, NOUNS[axis])) {
        return 0;
    }
    /* `wale density (wales/cm)` */
    if (take(text, "gauge|count|density")) {
        (void)take(text, NOUNS[axis]);
    }
    *text += strncmp(*text, "1per", 4) == 0 && isalpha((unsigned char)(*text)[4]); /* `1/cm` */
    bool divides = take(text, "per|over|to");
    *text += strncmp(*text, "in", 2) == 0 && isdigit((unsigned char)(*text)[2]) ? 2 : 0;
    /* `row (cm)` is the height of one, and `rows (cm^-1)` a gauge. */
    divides = divides || isdigit((unsigned char)**text);
    const double span = take_span(text);
    return divides || take(text, "1") ? span : 0;
}

double ks_gauge_heading_span(const char *heading, int axis) {
    char letters[KS_HEADING_SIZE];
    squash(heading, letters);
    const char *rest = letters;
    (void)take(&rest, "measured|finished");
    (void)take(&rest, "gauge|tension|numberof|noof");
    const double span = take_gauge(&rest, axis);
    if (span == 0 || *rest == '\0') {
        return span;
    }
    /* It may be said twice: `wales per inch (wpi)`, `sts per 10 cm / 4 in`. */
    (void)take(&rest, "per|or");
    const char *gauge = rest;
    double again = take_gauge(&gauge, axis);
    if (again > 0) {
        rest = gauge;
    } else {
        again = take_span(&rest);
    }
    return *rest == '\0' && fabs(again / span - 1) < SAME_SPAN ? span : 0;
}

static bool take_square(const char **text, const char *lengths) {
    bool leads = take(text, "square|sq");
    return take(text, lengths) && (leads || take(text, "2|squared|sq"));
}

/* Such as `gsm` or `oz/yd2`. Returns it as a case would write it, or NULL. */
static const char *take_areal_unit(const char **text) {
    const bool imperial = **text == 'o';
    bool found = take(text, "gsm|osy");
    if (!found && take(text, "grammes|grams|gram|g|ounces|oz")) {
        (void)take(text, "per");
        found = take_square(text, imperial ? "yard|yd" : "metre|meter|m");
    }
    return !found ? NULL : imperial ? "oz/yd^2" : "g/m^2";
}

bool ks_is_weight_heading(const char *heading, char unit[KS_HEADING_SIZE]) {
    char letters[KS_HEADING_SIZE];
    squash(heading, letters);
    const char *rest = letters;
    (void)take(&rest, "fabric|finished|measured|areal|area");
    bool named = take(&rest, "weight|mass|density|grammage");
    (void)take(&rest, "perunitarea|perarea");
    if (named && *rest == '\0') {
        return true;
    }
    (void)take(&rest, "in");
    const char *found = take_areal_unit(&rest);
    if (found == NULL) {
        return false;
    }
    ks_append(unit, KS_HEADING_SIZE, "%s", found);

    /* It may be said twice: `GSM (g/m2)`. */
    const char *again = *rest != '\0' ? take_areal_unit(&rest) : found;
    return again != NULL && strcmp(again, found) == 0 && *rest == '\0';
}

bool ks_is_count_heading(const char *heading, char unit[KS_HEADING_SIZE]) {
    char letters[KS_HEADING_SIZE];
    squash(heading, letters);
    const char *rest = letters;
    (void)take(&rest, "yarn");
    bool named = take(&rest, "count");
    (void)take(&rest, "in");
    const char *system = rest;
    bool found =
        take(&rest, named ? "nec|new|ne|nm" : "nec|ne|nm") || take(&rest, "tex|dtex|denier|den");
    ks_append(unit, KS_HEADING_SIZE, "%.*s", (int)(rest - system), system);
    (void)take(&rest, "count");
    return (named || found) && *rest == '\0';
}
