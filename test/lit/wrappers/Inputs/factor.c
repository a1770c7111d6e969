// Device code and data, but no kernel.
#include "scale.h"

int Factor = 3;

int scaled(int Value) { return Factor * Value; }
