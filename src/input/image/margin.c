#include "input/image/margin.h"

typedef struct page {
    const ks_picture *image;
    uint32_t paper;
    int tolerance;
    int size[2];
} page;

static int least(int a, int b) {
    return a < b ? a : b;
}

static int greatest(int a, int b) {
    return a > b ? a : b;
}

static bool is_ink(const page *p, int axis, int along, int across) {
    const uint32_t colour = ks_picture_at(p->image, axis ? across : along, axis ? along : across);
    return ks_colour_contrast(colour, p->paper) > p->tolerance;
}

/* Widens the frame to every stroke of ink along the axis that is at least `shortest` long. Returns
 * the length of the longest. */
static int enclose_strokes(const page *p, int axis, int shortest, ks_frame *frame) {
    int longest = 0;
    for (int across = 0; across < p->size[!axis]; across++) {
        for (int along = 0, start = 0; along <= p->size[axis]; along++) {
            if (along < p->size[axis] && is_ink(p, axis, along, across)) {
                continue;
            }
            if (along - start >= shortest) {
                longest = greatest(longest, along - start);
                frame->low[axis] = least(frame->low[axis], start);
                frame->high[axis] = greatest(frame->high[axis], along);
                frame->low[!axis] = least(frame->low[!axis], across);
                frame->high[!axis] = greatest(frame->high[!axis], across + 1);
            }
            start = along + 1;
        }
    }
    return longest;
}

static bool has_ink_at(const page *p, const ks_frame *frame, int axis, int place) {
    const bool is_inside = place >= 0 && place < p->size[axis];
    for (int i = frame->low[!axis]; is_inside && i < frame->high[!axis]; i++) {
        if (is_ink(p, axis, place, i)) {
            return true;
        }
    }
    return false;
}

static void enclose_what_touches(const page *p, ks_frame *frame) {
    for (bool grew = true; grew;) {
        grew = false;
        for (int axis = 0; axis < 2; axis++) {
            const bool before = has_ink_at(p, frame, axis, frame->low[axis] - 1);
            const bool after = has_ink_at(p, frame, axis, frame->high[axis]);
            frame->low[axis] -= before;
            frame->high[axis] += after;
            grew = grew || before || after;
        }
    }
}

/* Where the corner pixel is part of a grid line, lines of that colour cross the frame, or cells lie
 * outside it. Labels take little of a margin. */
static bool stands_in_margin(const page *p, const ks_frame *frame) {
    for (int axis = 0; axis < 2; axis++) {
        for (int place = frame->low[axis]; place < frame->high[axis]; place++) {
            if (!has_ink_at(p, frame, axis, place)) {
                return false;
            }
        }
    }
    int64_t outside = 0, ink = 0;
    for (int y = 0; y < p->size[1]; y++) {
        for (int x = 0; x < p->size[0]; x++) {
            if (x < frame->low[0] || x >= frame->high[0] || y < frame->low[1] ||
                y >= frame->high[1]) {
                outside++;
                ink += is_ink(p, 0, x, y);
            }
        }
    }
    return 4 * ink <= outside;
}

bool ks_find_frames(const ks_picture *image, int tolerance, ks_frame frames[KS_FRAME_KINDS]) {
    const int width = image->width, height = image->height;
    const page p = {image, ks_paper_colour(image), tolerance, {width, height}};
    ks_frame *ink = &frames[KS_FRAME_OF_INK], *lines = &frames[KS_FRAME_OF_LINES];
    *ink = *lines = (ks_frame){.low = {width, height}};
    for (int axis = 0; axis < 2; axis++) {
        const int longest = enclose_strokes(&p, axis, 1, ink);
        if (longest == 0) {
            return false;
        }
        (void)enclose_strokes(&p, axis, (longest + 1) / 2, lines);
    }
    enclose_what_touches(&p, lines);
    const int margin =
        least(least(ink->low[0], ink->low[1]), least(width - ink->high[0], height - ink->high[1]));
    frames[KS_FRAME_OF_IMAGE] = (ks_frame){.high = {width, height}};
    *lines = stands_in_margin(&p, lines) ? *lines : (ks_frame){0};
    frames[KS_FRAME_INSET] = (ks_frame){{margin, margin}, {width - margin, height - margin}};
    return true;
}
