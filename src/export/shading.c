#include "export/shading.h"

#include <stddef.h>

enum { SAMPLES = KS_SAMPLES_ACROSS_PIXEL * KS_SAMPLES_ACROSS_PIXEL, PROBES = 3 };

/* Colours are mixed as light, taken as the square of their bytes. */
typedef struct light {
    float channel[3];
} light;

/* Neither white nor black, so that yarn of both shows. */
static const light BACKDROP = {{0.74F, 0.77F, 0.81F}};
static const float BLACK_LEVEL = 0.014F; /* the darkest dye still returns some light */

/* From the upper left; and half way from there to the eye. */
static const float LAMP[3] = {-0.40F, -0.52F, 0.755F};
static const float GLINT[3] = {-0.214F, -0.278F, 0.937F};

typedef struct probe {
    int right, down;
    float nearness; /* one over its distance */
} probe;

/* A sunflower spiral, dealt out so that each of a pixel's samples looks in other places. */
static void place_probes(int reach, probe probes[SAMPLES][PROBES]) {
    const double golden_angle = KS_PI * (3 - sqrt(5));
    for (int i = 0; i < SAMPLES * PROBES; i++) {
        double distance = ks_max(reach * sqrt((i + 0.5) / (SAMPLES * PROBES)), 1);
        probes[i % SAMPLES][i / SAMPLES] =
            (probe){(int)lround(distance * cos(i * golden_angle)),
                    (int)lround(distance * sin(i * golden_angle)), (float)(1 / distance)};
    }
}

static const ks_sample *sample_at(const ks_canvas *canvas, int column, int row) {
    if (column < 0 || column >= canvas->columns || row < canvas->first_row ||
        row >= canvas->end_row) {
        return NULL;
    }
    return &canvas->samples[(size_t)(row - canvas->first_row) * (size_t)canvas->columns +
                            (size_t)column];
}

static float positive(float value) {
    return value > 0 ? value : 0;
}

/* The share of the sky that a sample sees past what rises above its tangent plane. */
static float openness(const ks_canvas *canvas, int column, int row, const ks_sample *own,
                      float facing, const probe probes[PROBES]) {
    float hidden = 0;
    for (const probe *look = probes; look < probes + PROBES; look++) {
        const ks_sample *other = sample_at(canvas, column + look->right, row + look->down);
        if (other == NULL || other->depth <= own->depth) {
            continue;
        }
        if (own->depth == -INFINITY) {
            hidden += 0.7F;
            continue;
        }
        float height = (other->depth - own->depth) * facing + (float)look->right * own->right +
                       (float)look->down * own->down;
        float slope = positive(height * look->nearness);
        hidden += slope / (slope + 0.6F);
    }
    return 1 - hidden / PROBES;
}

static light shade_sample(const ks_canvas *canvas, int column, int row,
                          const probe probes[PROBES]) {
    const ks_sample *own = sample_at(canvas, column, row);
    float facing = sqrtf(positive(1 - own->right * own->right - own->down * own->down));
    float open = openness(canvas, column, row, own, facing, probes);
    light shade = BACKDROP;
    if (own->depth == -INFINITY) {
        for (int i = 0; i < 3; i++) {
            shade.channel[i] *= open * open;
        }
        return shade;
    }
    float lit = positive(own->right * LAMP[0] + own->down * LAMP[1] + facing * LAMP[2]);
    float diffuse = open * (open * 0.68F * lit + 0.14F + 0.20F * facing);
    float sheen = positive(own->right * GLINT[0] + own->down * GLINT[1] + facing * GLINT[2]);
    for (int i = 0; i < 4; i++) {
        sheen *= sheen;
    }
    for (int i = 0; i < 3; i++) {
        float dye = (float)(own->colour >> (16 - 8 * i) & 0xff) / 255;
        shade.channel[i] = (BLACK_LEVEL + 0.94F * dye * dye) * diffuse + 0.06F * sheen * open;
    }
    return shade;
}

void ks_shade_row(const ks_canvas *canvas, int pixel_row, int reach, uint8_t *pixels) {
    const int across = KS_SAMPLES_ACROSS_PIXEL;
    probe probes[SAMPLES][PROBES];
    place_probes(reach, probes);
    for (int pixel = 0; pixel < canvas->columns / across; pixel++) {
        light total = {{0, 0, 0}};
        for (int k = 0; k < SAMPLES; k++) {
            light shade = shade_sample(canvas, across * pixel + k % across,
                                       across * pixel_row + k / across, probes[k]);
            for (int i = 0; i < 3; i++) {
                total.channel[i] += shade.channel[i];
            }
        }
        for (int i = 0; i < 3; i++) {
            pixels[3 * pixel + i] = (uint8_t)ks_min(256 * sqrtf(total.channel[i] / SAMPLES), 255);
        }
    }
}
