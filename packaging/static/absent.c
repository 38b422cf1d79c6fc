/* For the static tools: stand-ins for libraries that they never use. */
#include "base/common.h"

/* SQLite would load extensions with it, and ncurses a mouse driver. Both can do without. */
void *no_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void *no_dlopen(const char *path UNUSED, int flags UNUSED) {
    return NULL;
}

/* libmicrohttpd calls these even if it serves no TLS. GnuTLS cannot be linked statically, since
 * p11-kit, which it needs, has no archive. */
int gnutls_global_init(void);
void gnutls_global_deinit(void);

int gnutls_global_init(void) {
    return 0;
}

void gnutls_global_deinit(void) {}
