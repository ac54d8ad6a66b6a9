// Wine's own aborts when Qt asks about the screen's color profile. With none, Qt assumes sRGB.
#include <stddef.h>

__declspec(dllexport) void *OpenColorProfileW(void) { return NULL; }
