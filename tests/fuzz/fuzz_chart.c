/* A damaged image is refused with a message, or else decoded with every pixel given once. */
#include <zlib.h>

#include "fuzz/image_samples.h"
#include "input/image/drawing.h"

enum { CAPACITY = 2048, MOST_PIXELS = 1 << 16 };

static const char SCRATCH[] = "fuzz_chart.image";

typedef struct witness {
    const mutator *m;
    int width, height, pixel_count;
    bool seen[MOST_PIXELS];
} witness;

static bool begin(void *self, int width, int height, ks_error *error) {
    witness *w = self;
    if ((int64_t)width * height > MOST_PIXELS) {
        return ks_fail(error, KS_BAD_INPUT, "too large for a quick round");
    }
    w->width = width;
    w->height = height;
    w->pixel_count = 0;
    memset(w->seen, 0, (size_t)width * (size_t)height);
    return true;
}

static bool take(void *self, const ks_pixel_run *run, ks_error *error) {
    (void)error;
    witness *w = self;
    for (int i = 0; i < run->count; i++) {
        int x = run->x + i * run->step;
        require(w->m, x >= 0 && x < w->width && run->y >= 0 && run->y < w->height,
                "pixels inside the image");
        require(w->m, !w->seen[run->y * w->width + x], "each pixel once");
        require(w->m, run->colours[i] <= KS_TRANSPARENT, "a valid colour");
        w->seen[run->y * w->width + x] = true;
        w->pixel_count++;
    }
    return true;
}

/* Or nearly all damage would end at a chunk's checksum. */
static void mend_checksums(sample *s) {
    for (size_t at = 8; at + 12 <= s->size;) {
        size_t length = png_get_uint_32(s->bytes + at);
        if (length > s->size - at - 12) {
            return;
        }
        png_save_uint_32(s->bytes + at + 8 + length, crc32(0, s->bytes + at + 4, length + 4));
        at += length + 12;
    }
}

static void read_as_picture(const mutator *m, const sample *s) {
    save_sample(m, s, SCRATCH);
    ks_pool pool = {0};
    ks_picture picture;
    ks_error error;
    require(m, ks_picture_read(SCRATCH, &pool, &picture, &error), "a picture of what decodes");
    int64_t uncounted = (int64_t)picture.width * picture.height;
    for (int i = 0; i < picture.colour_count; i++) {
        uncounted -= picture.colours[i].count;
    }
    require(m, uncounted == 0, "the colours' counts to add up");
    ks_drawing drawing;
    require(m, ks_find_drawing(&picture, &drawing, &error), "an answer on its cells");
    require(m, ks_cells_divide(&drawing.cells, drawing.cell), "a cell that fits");
    ks_pool_release(&pool);
}

static bool decodes(const mutator *m, const sample *s) {
    static witness w;
    w.m = m;
    FILE *stream = fmemopen(s->bytes, s->size > 0 ? s->size : 1, "rb");
    require(m, stream != NULL, "a stream");
    ks_error error = {0};
    bool ok = ks_image_decode(stream, &(ks_image_sink){&w, begin, take}, &error);
    (void)fclose(stream);
    if (ok) {
        require(m, w.pixel_count == w.width * w.height, "every pixel");
    } else {
        require_refusal(m, &error);
    }
    return ok;
}

int main(int argc, char **argv) {
    enum { SAMPLES = BMP_SAMPLES + PNG_SAMPLES };
    static uint8_t storage[SAMPLES + 1][CAPACITY];
    mutator m = mutator_from(argc, argv, 30000);
    sample originals[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        originals[i] = (sample){storage[i], 0, CAPACITY};
        (i < BMP_SAMPLES ? make_bmp : make_png)(&originals[i], i % BMP_SAMPLES);
        require(&m, decodes(&m, &originals[i]), "an undamaged sample to decode");
    }
    long accepted = 0;
    sample damaged = {storage[SAMPLES], 0, CAPACITY};
    for (; m.round < m.rounds; m.round++) {
        size_t which = pick(&m, SAMPLES);
        mutate(&m, &damaged, originals[which].bytes, originals[which].size);
        if (which >= BMP_SAMPLES) {
            mend_checksums(&damaged);
        }
        if (decodes(&m, &damaged) && accepted++ % 8 == 0) {
            read_as_picture(&m, &damaged);
        }
    }
    (void)remove(SCRATCH);
    printf("%ld damaged images: %ld decoded, the rest refused\n", m.rounds, accepted);
    return 0;
}
