// Qt links to Windows' ICU for legacy code pages, which Praxis never asks it for.
#include <stddef.h>

enum { U_UNSUPPORTED_ERROR = 16 };

__declspec(dllexport) int ucnv_countAvailable(void) { return 0; }

__declspec(dllexport) void *ucnv_open(const char *name, int *error) {
  *error = U_UNSUPPORTED_ERROR;
  return NULL;
}
