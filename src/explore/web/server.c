#include "explore/web/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os.h"
#include "explore/web/routes.h"

enum { IDLE_SECONDS = 20, MOST_HEADER_BYTES = 64 << 10, WATCH_NS = 50 * 1000 * 1000 };

static const char *const safety_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

/* One request, from its first line until its reply has been sent. */
struct exchange {
    char *target, *body;
    size_t body_bytes;
    bool is_admitted;
    int socket;
    atomic_bool cancelled;
    struct exchange *next; /* among those that are being answered */
};

struct server {
    struct site *site;
    uint16_t port;
    struct MHD_Daemon *daemon;
    pthread_t watcher;
    atomic_bool is_stopping;
    atomic_int connections;
    pthread_mutex_t lock;
    struct exchange *working;
};

static bool has_hung_up(int socket) {
    ssize_t got = recv(socket, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
    return got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
}

static void cancel_unwanted(struct server *server) {
    pthread_mutex_lock(&server->lock);
    for (struct exchange *exchange = server->working; exchange; exchange = exchange->next)
        if (server->is_stopping || has_hung_up(exchange->socket))
            exchange->cancelled = true;
    pthread_mutex_unlock(&server->lock);
}

/* The library does not look at a connection while its request is being answered, so we do. */
static void *watch(void *context) {
    struct server *server = context;
    while (!server->is_stopping) {
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NS}, NULL);
        cancel_unwanted(server);
        struct desks *desks = site_desks(server->site);
        if (desks)
            desks_tidy(desks);
    }
    return NULL;
}

static void answer_watched(struct server *server, struct exchange *exchange,
                           const struct web_request *request, struct web_reply *reply) {
    pthread_mutex_lock(&server->lock);
    exchange->cancelled = server->is_stopping;
    exchange->next = server->working;
    server->working = exchange;
    pthread_mutex_unlock(&server->lock);
    web_answer(server->site, request, reply);
    pthread_mutex_lock(&server->lock);
    struct exchange **link = &server->working;
    while (*link != exchange)
        link = &(*link)->next;
    *link = exchange->next;
    pthread_mutex_unlock(&server->lock);
}

/* The response takes over the reply's body. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, struct web_reply *reply) {
    struct spool *body = &reply->body;
    struct MHD_Response *response =
        body->has_file
            ? MHD_create_response_from_fd64(body->size, body->fd)
            : MHD_create_response_from_buffer(body->size, body->bytes, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        spool_empty(body);
        return MHD_NO;
    }
    bool ok =
        MHD_add_response_header(response, "Content-Type", reply->type) &&
        (!reply->header || MHD_add_response_header(response, reply->header, reply->header_value));
    for (size_t i = 0; ok && i < COUNT_OF(safety_headers); i++)
        ok = MHD_add_response_header(response, safety_headers[i][0], safety_headers[i][1]);
    ok = ok && MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return ok ? MHD_YES : MHD_NO;
}

/* No reply can be sent in the middle of a body, so a failure closes the connection. */
static bool add_to_body(struct exchange *exchange, const char *bytes, size_t count) {
    size_t size = exchange->body_bytes + count;
    char *body = size <= MOST_BODY_BYTES ? realloc(exchange->body, size + 1) : NULL;
    if (!body)
        return false;
    memcpy(body + exchange->body_bytes, bytes, count);
    body[size] = '\0';
    exchange->body = body;
    exchange->body_bytes = size;
    return true;
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool admit(struct server *server, struct MHD_Connection *connection,
                  const struct web_request *request, struct web_reply *reply) {
    enum { HTTP_TOO_LARGE = 413, HTTP_UNAVAILABLE = 503 };
    const char *length = header(connection, "Content-Length");
    if (server->connections > MAX_CONNECTIONS)
        return web_refuse(reply, HTTP_UNAVAILABLE, "too many connections are open; close some");
    return web_admit(server->site, request, reply) &&
           (!length || strtoull(length, NULL, 10) <= MOST_BODY_BYTES ||
            web_refuse(reply, HTTP_TOO_LARGE, "the request is too large"));
}

/* Called after the headers, for each part of the body, and at the end. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection,
                                  const char *path UNUSED, const char *method,
                                  const char *version UNUSED, const char *part, size_t *part_bytes,
                                  void **state) {
    struct exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    struct web_request request = {method,         exchange->target,     header(connection, "Host"),
                                  exchange->body, exchange->body_bytes, &exchange->cancelled};
    struct web_reply reply = {0};
    if (!exchange->is_admitted) {
        exchange->is_admitted = admit(server, connection, &request, &reply);
        return exchange->is_admitted ? MHD_YES : send_reply(connection, &reply);
    }
    if (*part_bytes) {
        bool fits = add_to_body(exchange, part, *part_bytes);
        *part_bytes = 0;
        return fits ? MHD_YES : MHD_NO;
    }
    answer_watched(server, exchange, &request, &reply);
    return send_reply(connection, &reply);
}

/* Only here does the library show the address as it was sent. */
static void *on_first_line(void *context UNUSED, const char *target,
                           struct MHD_Connection *connection) {
    struct exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange || !(exchange->target = strdup(target ? target : ""))) {
        free(exchange);
        return NULL;
    }
    exchange->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return exchange;
}

static void on_end(void *context UNUSED, struct MHD_Connection *connection UNUSED, void **state,
                   enum MHD_RequestTerminationCode why UNUSED) {
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    free(exchange->target);
    free(exchange->body);
    free(exchange);
    *state = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection UNUSED,
                          void **state UNUSED, enum MHD_ConnectionNotificationCode event) {
    struct server *server = context;
    server->connections += event == MHD_CONNECTION_NOTIFY_STARTED ? 1 : -1;
}

/* The library would not say why it cannot listen. -1 on failure. */
static int listen_on(uint16_t *port, struct error *err) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = os_socket(AF_INET);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) {
        *port = ntohs(address.sin_port);
        return fd;
    }
    if (errno == EADDRINUSE)
        error_record(err, ERROR_INPUT,
                     "port %u is in use; choose another, or leave out --port to get a free one",
                     *port);
    error_record_errno(err, "cannot listen on port %u", *port);
    if (fd >= 0)
        close(fd);
    return -1;
}

/* The library closes what is beyond its limit without a word, so that leaves room for refusals. */
static struct MHD_Daemon *start_daemon(struct server *server, int socket) {
    return MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_URI_LOG_CALLBACK,
        on_first_line, NULL, MHD_OPTION_NOTIFY_COMPLETED, on_end, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_CONNECTION_LIMIT,
        2U * MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_HEADER_BYTES, MHD_OPTION_THREAD_STACK_SIZE,
        (size_t)OS_FULL_STACK, MHD_OPTION_END);
}

struct server *server_start(struct site *site, uint16_t port, struct error *err) {
    struct server *server = allocate(sizeof *server, err);
    int socket = server ? listen_on(&port, err) : -1;
    if (socket >= 0) {
        *server = (struct server){site, port, .lock = PTHREAD_MUTEX_INITIALIZER};
        server->daemon = start_daemon(server, socket);
        if (server->daemon && pthread_create(&server->watcher, NULL, watch, server) == 0)
            return server;
        MHD_stop_daemon(server->daemon);
        error_record(err, ERROR_RESOURCES, "cannot start the server's threads");
    }
    free(server);
    return NULL;
}

uint16_t server_port(const struct server *server) {
    return server->port;
}

void server_stop(struct server *server) {
    if (!server)
        return;
    server->is_stopping = true;
    cancel_unwanted(server);
    pthread_join(server->watcher, NULL);
    MHD_stop_daemon(server->daemon);
    free(server);
}
