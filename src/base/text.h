/* Text that must stay text in whatever format carries it. Writers leave errors to ferror. */
#ifndef KS_BASE_TEXT_H
#define KS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* With its quotes. YAML reads it too. Here and below, bytes that are not UTF-8 become U+FFFD. */
void ks_write_json_string(FILE *stream, const char *text);

/* Quoted if need be. Text that a spreadsheet would run as a formula gets an apostrophe first. */
void ks_write_csv_field(FILE *stream, const char *text);

/* The fewest digits that read back as the same bits. */
enum { KS_NUMBER_SIZE = 32 };
void ks_format_number(char text[KS_NUMBER_SIZE], double value);

/* Appends as much as fits to the string in `buffer`. */
void ks_append(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Finds what a mistyped word was meant to be: set `typed`, offer every candidate, read `best`. */
typedef struct ks_suggestion {
    const char *typed;
    char best[128]; /* empty if nothing was near */
    int distance;
} ks_suggestion;

void ks_suggestion_offer(ks_suggestion *suggestion, const char *candidate);

#endif
