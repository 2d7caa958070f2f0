#include "base/lazy.h"

#include <dlfcn.h>
#include <stddef.h>

#include "base/guard.h"

void *lazy_symbol(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NODELETE);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (!symbol) fail("cannot use the library %s: %s", library, dlerror());
    dlclose(handle);
    return symbol;
}
