#include "agent/host/sink.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os.h"

enum { CONNECT_MS = 3000, WRITE_MS = 10000 };

static bool becomes_writable(int fd, int timeout_ms) {
    struct pollfd wanted = {.fd = fd, .events = POLLOUT};
    int ready;
    do
        ready = poll(&wanted, 1, timeout_ms);
    while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static int connect_to(const struct addrinfo *peer) {
    int fd = os_socket(peer->ai_family);
    if (fd < 0 || connect(fd, peer->ai_addr, peer->ai_addrlen) == 0)
        return fd;
    int failure = 0;
    socklen_t size = sizeof failure;
    if (errno != EINPROGRESS || !becomes_writable(fd, CONNECT_MS) ||
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size) != 0)
        failure = errno;
    if (!failure)
        return fd;
    close(fd);
    errno = failure;
    return -1;
}

bool sink_connect(struct sink *sink, const char *address, struct error *err) {
    const char *colon = strrchr(address, ':');
    int bracket = address[0] == '[';
    AUTO_FREE char *host =
        allocate_text(err, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *peers = NULL;
    int status = host ? getaddrinfo(host, colon + 1, &hints, &peers) : EAI_MEMORY;
    if (status)
        return error_set(err, ERROR_INPUT, "cannot find %s: %s", address, gai_strerror(status));
    *sink = (struct sink){.fd = -1};
    for (const struct addrinfo *peer = peers; peer && sink->fd < 0; peer = peer->ai_next)
        sink->fd = connect_to(peer);
    bool ok = sink->fd >= 0 || error_errno(err, "cannot connect to %s", address);
    freeaddrinfo(peers);
    return ok;
}

bool sink_write(struct sink *sink, const void *bytes, size_t count, struct error *err) {
    for (size_t done = 0; done < count;) {
        ssize_t part = write(sink->fd, (const char *)bytes + done, count - done);
        if (part < 0 && errno != EINTR &&
            (errno != EAGAIN || !becomes_writable(sink->fd, WRITE_MS)))
            return error_errno(err, "writing fails");
        done += part > 0 ? (size_t)part : 0;
    }
    sink->size += count;
    return true;
}

void sink_close(struct sink *sink) {
    if (sink->fd >= 0)
        close(sink->fd);
    sink->fd = -1;
}
