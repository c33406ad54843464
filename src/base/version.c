#include "knitsim/knitsim.h"

const char *ks_version(void) {
    return KNITSIM_VERSION;
}
