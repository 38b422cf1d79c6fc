#include "exercise_web.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "report/reports/reports.h"

#define GET "GET\n127.0.0.1:80\n/@/"

static const char *const seeds[] = {
    GET,
    GET "app.js",
    GET "api/status",
    GET "api/about",
    GET "api/schema?top=3&format=csv&sort=table",
    GET "api/report?top&format=text&frames=2",
    GET
    "api/report/histogram?class=%3Djava.lang.String&sort=bytes:asc&offset=1&top=0&format=ndjson",
    GET "api/view/report/dominators?figures=1&under=0x1000&match=a+b",
    GET "api/view/report/locals?argument=*&values=1&data=1&thread=m?in|x",
    GET "api/diff/classes?format=html",
    GET "api/view/diff?method=a",
    GET "api/query?sql=SELECT+id,+string(id),+field(id,'a')+FROM+object&top=5&sort=id",
    "POST\nlocalhost\n/@/api/view/query\nSELECT * FROM class, pragma_table_info(class.name)",
    "HEAD\n[::1]:7070\n/@?a",
    "GET\nexample.invalid\n/0123456789abcdef0123456789abcdef/api/about",
};

char *web_seed(size_t index) {
    if (index < COUNT_OF(seeds))
        return strdup(seeds[index]);
    if ((index -= COUNT_OF(seeds)) >= file_reports.count)
        return NULL;
    const struct report *report = file_reports.reports[index];
    return allocate_text(&(struct error){0}, GET "api/view/report/%s?top=3%s", report->name,
                         report->argument ? "&argument=0x1000" : "");
}

struct timer {
    int ends[2]; /* of a pipe, which is closed when the work is done */
    atomic_bool cancelled;
};

static void *cancel_if_slow(void *context) {
    struct timer *timer = context;
    poll(&(struct pollfd){timer->ends[0], POLLIN}, 1, 500);
    timer->cancelled = true;
    return NULL;
}

static void answer_in_time(struct site *site, struct web_request request, struct web_reply *reply) {
    struct timer timer = {0};
    pthread_t thread;
    if (pipe(timer.ends) != 0 || pthread_create(&thread, NULL, cancel_if_slow, &timer) != 0)
        abort();
    request.cancelled = &timer.cancelled;
    web_answer(site, &request, reply);
    close(timer.ends[1]);
    pthread_join(thread, NULL);
    close(timer.ends[0]);
}

static bool check_reply(const struct web_reply *reply, bool has_token, struct error *err) {
    if (!has_token && reply->status != 403)
        return error_set(err, ERROR_INPUT, "status %u without the token", reply->status);
    if (reply->status == 302 || reply->body.has_file ||
        (reply->status == 200 && strcmp(reply->type, "application/json") != 0))
        return true;
    json_auto_t *value = json_loadb(reply->body.bytes, reply->body.size, JSON_ALLOW_NUL, NULL);
    const char *message = json_string_value(json_object_get(value, "error"));
    bool is_fine = reply->status == 200   ? json_is_object(value)
                   : reply->status == 503 ? message && strcmp(message, "cancelled") == 0
                                          : message && reply->status / 100 == 4;
    return is_fine ||
           error_set(err, ERROR_INPUT, "status %u with %s", reply->status, reply->body.bytes);
}

bool exercise_web(struct site *site, const void *bytes, size_t count, struct error *err) {
    AUTO_FREE char *text = allocate(count + 1, err);
    if (!text || !count)
        return text != NULL;
    char *rest = memcpy(text, bytes, count), *method = strsep(&rest, "\n");
    const char *host = strsep(&rest, "\n"), *given = rest ? strsep(&rest, "\n") : "";
    bool has_token = strncmp(given, "/@", 2) == 0;
    AUTO_FREE char *target = has_token ? allocate_text(err, "/%s%s", site->token, given + 2)
                                       : allocate_text(err, "%s", given);
    struct web_reply reply = {0};
    answer_in_time(
        site,
        (struct web_request){method, target, host, rest, rest ? count - (size_t)(rest - text) : 0},
        &reply);
    bool ok = check_reply(&reply, target && strstr(target, site->token), err);
    spool_empty(&reply.body);
    return ok;
}
