#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define TUNE(name, value) (getenv("T_" name) ? strtod(getenv("T_" name), NULL) : (value))
