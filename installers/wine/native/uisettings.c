// Windows.UI.ViewManagement.UISettings, as far as Qt uses it: to ask for the theme's colors.
#include <windows.h>

enum { BACKGROUND, FOREGROUND };
static const GUID IUISettings3 = {
    0x03021be4, 0x5254, 0x4781, {0x81, 0x94, 0x51, 0x68, 0xf7, 0xd0, 0x6d, 0x7b}};

// An object is a pointer to its methods, of which the first six are IInspectable's.
typedef void *const *Object;
static Object factory, settings, colors;

static HRESULT query(Object *self, const GUID *wanted, Object **found) {
  *found = IsEqualGUID(wanted, &IUISettings3) ? &colors : self;
  return S_OK;
}

static ULONG count(Object *self) { return 1; }

static HRESULT activate(Object *self, Object **made) {
  *made = &settings;
  return S_OK;
}

static HRESULT color(Object *self, int kind, DWORD *bgra) {
  *bgra = kind == BACKGROUND ? 0xffffffff : kind == FOREGROUND ? 0x000000ff : 0xd77800ff;
  return S_OK;
}

// Every other setting is left at the zero that the caller began with.
static HRESULT ignore(Object *self) { return S_OK; }

static Object factory = (void *const[]){query, count, count, ignore, ignore, ignore, activate};
static Object settings = (void *const[32]){query, count, count, [3 ... 31] = ignore};
static Object colors = (void *const[32]){query, count, count, ignore, ignore, ignore, color,
                                         [7 ... 31] = ignore};

__declspec(dllexport) HRESULT DllGetActivationFactory(void *name, Object **found) {
  *found = &factory;
  return S_OK;
}
