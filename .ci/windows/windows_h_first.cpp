// The README's program after <windows.h>, with the macros that Microsoft's copy of it would leave.
#include <windows.h>

#include <iostream>

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char

#include "readme.cpp"

static_assert(max(1, 2) == 2 && min(1, 2) == 1 && sizeof(small) == 1, "the macros are put back");
