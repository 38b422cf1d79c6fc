/* Serves a site over HTTP on the loopback address, with a thread for each connection. */
#pragma once

#include "explore/web/site.h"

enum { MAX_CONNECTIONS = 128, MOST_BODY_BYTES = 256 << 10 };

struct server;

/* Port 0 takes a free one. It borrows the site, which need not be loaded yet. NULL on failure. */
struct server *server_start(struct site *site, uint16_t port, struct error *err);
uint16_t server_port(const struct server *server);
/* Cancels all work and waits for it. Accepts NULL. */
void server_stop(struct server *server);
