#include "export/shading.h"

#include "export/lanes.h"

enum {
    ACROSS = KS_SAMPLES_ACROSS_PIXEL,
    SAMPLES = ACROSS * ACROSS,
    MOST_PROBES = 16,
    BATCH = 256, /* pixels */
};
_Static_assert(ACROSS == 2, "lanes take turns between a pixel's left and right samples");

/* Colours are mixed as light, taken as the square of their bytes. The backdrop is neither white nor
 * black, so that yarn of both shows. */
static const float BACKDROP[3] = {0.74F, 0.77F, 0.81F};
static const float BLACK_LEVEL = 0.014F; /* the darkest dye still returns some light */

/* From the upper left; and half way from there to the eye. */
static const float LAMP[3] = {-0.40F, -0.52F, 0.755F};
static const float GLINT[3] = {-0.214F, -0.278F, 0.937F};

/* A place in which each sample of a row looks for what shades it. */
typedef struct probe {
    ks_wide right, down;
    ks_wide nearness;         /* one over its distance */
    ptrdiff_t offset[ACROSS]; /* among the canvas's samples, for even lanes and odd */
} probe;

typedef struct lookout {
    probe probes[MOST_PROBES];
    int count;
} lookout;

/* A sunflower spiral, dealt out so that each of a pixel's samples looks in other places. */
static void place_probes(int reach, int stride, lookout lookouts[ACROSS]) {
    const double golden_angle = KS_PI * (3 - sqrt(5));
    const int count = (int)ks_clamp(reach / 3.0 - 1, 2, MOST_PROBES);
    for (int i = 0; i < SAMPLES * count; i++) {
        const double distance = ks_max(reach * sqrt((i + 0.5) / (SAMPLES * count)), 1);
        const long right = lround(distance * cos(i * golden_angle));
        const long down = lround(distance * sin(i * golden_angle));
        lookout *row = &lookouts[i % SAMPLES / ACROSS];
        probe *own = &row->probes[i / SAMPLES];
        row->count = count;
        own->offset[i % ACROSS] = down * stride + right;
        for (int lane = i % ACROSS; lane < KS_LANES; lane += ACROSS) {
            own->right[lane] = (float)right;
            own->down[lane] = (float)down;
            own->nearness[lane] = (float)(1 / distance);
        }
    }
}

/* The share of the sky that samples see past what rises above their tangent planes. */
KS_KERNEL ks_wide openness(const float *depths, ks_wide3 normal, const lookout *around) {
    const ks_wide_bits even = {-1, 0, -1, 0, -1, 0, -1, 0};
    const ks_wide own = ks_load(depths);
    ks_wide hidden = ks_splat(0);
    for (const probe *p = around->probes; p < around->probes + around->count; p++) {
        const ks_wide depth =
            ks_choose(even, ks_load(depths + p->offset[0]), ks_load(depths + p->offset[1]));
        const ks_wide height =
            ks_fma(depth - own, normal.z, ks_fma(p->right, normal.x, p->down * normal.y));
        const ks_wide slope = ks_wide_max(height * p->nearness, ks_splat(0));
        const ks_wide shadow =
            ks_choose(own > ks_splat(-INFINITY), slope / (slope + 0.6F), ks_splat(0.5F));
        hidden += ks_where_greater(depth, own, shadow);
    }
    return 1 - hidden * (1 / (float)around->count);
}

KS_KERNEL ks_wide cosine_to(ks_wide3 normal, const float direction[3]) {
    return ks_wide3_dot(
        normal, (ks_wide3){ks_splat(direction[0]), ks_splat(direction[1]), ks_splat(direction[2])});
}

/* Adds the light of eight samples. */
KS_KERNEL void shade(const ks_samples *samples, ptrdiff_t at, const lookout *around,
                     ks_wide light[3]) {
    ks_wide3 normal = {ks_load(samples->right + at), ks_load(samples->down + at), ks_splat(0)};
    normal.z = ks_wide_sqrt(ks_wide_max(1 - ks_wide3_dot(normal, normal), ks_splat(0)));
    const ks_wide open = openness(samples->depth + at, normal, around);
    const ks_wide lit = ks_wide_max(cosine_to(normal, LAMP), ks_splat(0));
    const ks_wide diffuse = open * (open * 0.74F * lit + 0.17F + 0.20F * normal.z);
    /* The floor keeps its power from underflowing, which is slow. */
    ks_wide sheen = ks_wide_max(cosine_to(normal, GLINT), ks_splat(0.05F));
    for (int i = 0; i < 4; i++) {
        sheen *= sheen;
    }
    const ks_wide grey = BLACK_LEVEL * diffuse + 0.06F * sheen * open;
    const ks_wide_bits drawn = ks_load(samples->depth + at) > ks_splat(-INFINITY);
    ks_wide_bits colour;
    memcpy(&colour, samples->colour + at, sizeof colour);
    for (int i = 0; i < 3; i++) {
        const ks_wide dye = __builtin_convertvector(colour >> (16 - 8 * i) & 0xff, ks_wide);
        light[i] += ks_choose(drawn, ks_fma(dye * dye, 0.94F / 255 / 255 * diffuse, grey),
                              BACKDROP[i] * (open * open));
    }
}

static void shade_batch(const ks_canvas *canvas, ptrdiff_t at, int count,
                        const lookout lookouts[ACROSS], uint8_t *pixels) {
    float columns[3][ACROSS * BATCH] = {{0}};
    for (int column = 0; column < ACROSS * count; column += KS_LANES) {
        ks_wide light[3] = {{0}};
        shade(&canvas->samples, at + column, &lookouts[0], light);
        shade(&canvas->samples, at + canvas->stride + column, &lookouts[1], light);
        for (int i = 0; i < 3; i++) {
            ks_store(columns[i] + column, light[i]);
        }
    }
    for (int pixel = 0; pixel < count; pixel++) {
        for (int i = 0; i < 3; i++) {
            const float light = columns[i][ACROSS * pixel] + columns[i][ACROSS * pixel + 1];
            const int level = (int)(256 * sqrtf(light / SAMPLES));
            pixels[3 * pixel + i] = (uint8_t)(level < 255 ? level : 255);
        }
    }
}

void ks_shade_rows(const ks_canvas *canvas, int first_row, int end_row, int reach,
                   uint8_t *pixels) {
    const int width = canvas->columns / ACROSS;
    lookout lookouts[ACROSS] = {0};
    place_probes(reach, canvas->stride, lookouts);
    for (int row = first_row; row < end_row; row++) {
        for (int first = 0; first < width; first += BATCH) {
            shade_batch(canvas, ks_sample_at(canvas, ACROSS * first, ACROSS * row),
                        width - first < BATCH ? width - first : BATCH, lookouts,
                        pixels + 3 * ((size_t)(row - first_row) * (size_t)width + (size_t)first));
        }
    }
}
