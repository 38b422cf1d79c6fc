#include "explore/web/routes.h"

#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "explore/web/api.h"
#include "explore/web/assets.h"
#include "report/listing.h"
#include "report/query.h"
#include "report/reports/reports.h"

#define JSON_TYPE "application/json"
enum { MOST_REPLY_BYTES = 1 << 30 };

enum {
    HTTP_OK = 200,
    HTTP_MOVED = 302,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_BROKEN = 500,
    HTTP_UNAVAILABLE = 503,
};

/* One request on its way. */
struct call {
    struct site *site;
    const struct web_request *request;
    struct web_reply *reply;
    struct address address;
    FILE *file; /* into the reply's body */
    struct error error;
    unsigned error_status; /* 0 for the one that suits the error */
};

static int put_json(const char *text, size_t size, void *file) {
    output_put_inert(file, text, size);
    return ferror((FILE *)file) ? -1 : 0;
}

/* Takes the value, which may be NULL from a call that failed. */
static void write_json(FILE *file, json_t *value) {
    json_dump_callback(value, put_json, file, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputc('\n', file);
    json_decref(value);
}

bool web_refuse(struct web_reply *reply, unsigned status, const char *message) {
    struct error ignored = {0};
    spool_empty(&reply->body);
    *reply = (struct web_reply){status, JSON_TYPE, .body.most_bytes = MOST_REPLY_BYTES};
    if (status == HTTP_BAD_METHOD) {
        reply->header = "Allow";
        reply->header_value = "GET, HEAD";
    }
    FILE *file = spool_open(&reply->body, &ignored);
    if (file) {
        write_json(file, JSON_OBJECT({"error", report_text(message, &ignored)}));
        spool_close(&reply->body, file, &ignored);
    }
    return false;
}

/* A page of another site can point its own name at this machine, but cannot forge this header. */
static bool is_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !port[0] || (port[0] == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

/* It takes the same time however much of a guess is right. */
static bool has_token(const struct site *site, const char *target) {
    if (target[0] != '/' || strcspn(target + 1, "/?") != TOKEN_CHARS)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < TOKEN_CHARS; i++)
        difference |= target[1 + i] ^ site->token[i];
    return !difference;
}

static bool is_post(const struct web_request *request) {
    return strcmp(request->method, "POST") == 0;
}

bool web_admit(const struct site *site, const struct web_request *request,
               struct web_reply *reply) {
    if (!is_loopback(request->host))
        return web_refuse(reply, HTTP_FORBIDDEN, "the host must be localhost, 127.0.0.1 or [::1]");
    if (!has_token(site, request->target))
        return web_refuse(
            reply, HTTP_FORBIDDEN,
            "use the whole address that hprof-serve printed; its token is new at each start");
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0 ||
           is_post(request) || web_refuse(reply, HTTP_BAD_METHOD, "use GET, or POST for SQL");
}

static bool not_found(struct call *call, const char *what, const char *name) {
    call->error_status = HTTP_NOT_FOUND;
    return error_set(&call->error, ERROR_INPUT, "there is no %s '%s'; api/about lists the reports",
                     what, name);
}

/* Moves past the next part of the path, if it is this one. */
static bool enter(struct call *call, const char *part) {
    const char *path = call->address.path;
    size_t length = strcspn(path, "/");
    if (length != strlen(part) || strncmp(path, part, length) != 0)
        return false;
    call->address.path += length + (path[length] == '/');
    return true;
}

static bool is_at(const struct call *call, const char *path) {
    return strcmp(call->address.path, path) == 0;
}

/* A whole report in HTML has inline scripts, which our policy stops, so it is a download. */
static bool choose_format(struct call *call, const struct asked *asked, struct output *out) {
    enum { TEXT_FRAMES = 12 };
    *out = (struct output){
        output_format_named(asked->format ? asked->format : "json", &call->error), call->file};
    int64_t frames = out->format == &html_format ? 0 : TEXT_FRAMES;
    if (!out->format || (asked->frames && !units_parse_flag("frames", asked->frames, 0, INT32_MAX,
                                                            &frames, &call->error)))
        return false;
    out->frames = (size_t)frames;
    call->reply->type = out->format == &json_format     ? JSON_TYPE
                        : out->format == &ndjson_format ? "application/x-ndjson"
                        : out->format == &csv_format    ? "text/csv; charset=utf-8"
                        : out->format == &html_format   ? "text/html; charset=utf-8"
                                                        : "text/plain; charset=utf-8";
    if (out->format == &html_format) {
        call->reply->header = "Content-Disposition";
        call->reply->header_value = "attachment; filename=report.html";
    }
    return true;
}

static bool take_body(struct call *call, struct question *question) {
    const struct web_request *request = call->request;
    if (!is_post(request) || !request->body_bytes)
        return true;
    if (question->sql || strlen(request->body) != request->body_bytes)
        return error_set(&call->error, ERROR_INPUT, "give the SQL once, and with no NUL in it");
    question->sql = request->body;
    return true;
}

/* The rest of the path names a report of `set`, or none for those that suit the file. */
static void answer_question(struct call *call, const struct report_set *set, bool is_view) {
    const struct report *report = NULL;
    for (size_t i = 0; set && i < set->count; i++)
        report = is_at(call, set->reports[i]->name) ? set->reports[i] : report;
    struct asked asked = {.question.set = set, .style = VIEW_PEOPLE};
    struct output out;
    const atomic_bool *cancelled = call->request->cancelled;
    if ((!report && !is_at(call, "") && !not_found(call, "report", call->address.path)) ||
        !address_ask(&call->address, report, is_view, &asked, &call->error) ||
        !take_body(call, &asked.question) || !site_await(call->site, cancelled, &call->error))
        return;
    call->reply->body.folder = pinned_temp_folder(call->site->pinned);
    if (is_view)
        write_json(call->file,
                   api_view(call->site, &asked.question, asked.style, cancelled, &call->error));
    else if (choose_format(call, &asked, &out))
        api_rows(call->site, &asked.question, &out, cancelled, &call->error);
}

static void answer_schema(struct call *call) {
    struct asked asked = {0};
    struct request request;
    struct output out;
    if (address_ask(&call->address, NULL, false, &asked, &call->error) &&
        question_request(&asked.question, &request, &call->error) &&
        choose_format(call, &asked, &out))
        query_schema(&request, &out, &call->error);
}

static bool answer_asset(struct call *call) {
    const struct asset *asset = assets;
    while (asset->path && !is_at(call, asset->path))
        asset++;
    if (!asset->path)
        return false;
    call->reply->type = asset->type;
    for (const char *const *part = asset->parts; *part; part++)
        fputs(*part, call->file);
    return true;
}

static void route(struct call *call) {
    const char *path = call->address.path;
    bool is_api = enter(call, "api"), is_view = is_api && enter(call, "view");
    bool is_plain = is_api && !is_view;
    if (is_api && enter(call, "query")) {
        answer_question(call, NULL, is_view);
    } else if (is_post(call->request)) {
        call->error_status = HTTP_BAD_METHOD;
        error_record(&call->error, ERROR_INPUT, "only api/query and api/view/query take a POST");
    } else if (is_api && enter(call, "report")) {
        answer_question(call, &file_reports, is_view);
    } else if (is_api && enter(call, "diff")) {
        answer_question(call, &diff_reports, is_view);
    } else if (is_plain && is_at(call, "status")) {
        write_json(call->file, site_status(call->site));
    } else if (is_plain && is_at(call, "about")) {
        write_json(call->file, api_about(call->site, call->request->cancelled, &call->error));
    } else if (is_plain && is_at(call, "schema")) {
        answer_schema(call);
    } else if (is_api || !answer_asset(call)) {
        not_found(call, "address", path);
    }
}

static unsigned status_of(const struct call *call) {
    return call->error_status                  ? call->error_status
           : call->error.kind == ERROR_INPUT   ? HTTP_BAD_REQUEST
           : call->error.kind == ERROR_DAMAGED ? HTTP_BROKEN
                                               : HTTP_UNAVAILABLE;
}

/* The page's links are relative, so they need the last slash. */
static void add_slash(const struct site *site, struct web_reply *reply) {
    reply->status = HTTP_MOVED;
    snprintf(reply->location, sizeof reply->location, "%s/", site->token);
    reply->header = "Location";
    reply->header_value = reply->location;
}

void web_answer(struct site *site, const struct web_request *request, struct web_reply *reply) {
    if (!web_admit(site, request, reply))
        return;
    site->has_visitors = true;
    *reply = (struct web_reply){HTTP_OK, JSON_TYPE, .body = {".", MOST_REPLY_BYTES}};
    const char *rest = request->target + 1 + TOKEN_CHARS;
    if (rest[0] != '/') {
        add_slash(site, reply);
        return;
    }
    struct call call = {site, request, reply};
    AUTO_FREE char *text = allocate_text(&call.error, "%s", rest + 1);
    if (text && address_parse(text, &call.address, &call.error) &&
        (call.file = spool_open(&reply->body, &call.error))) {
        route(&call);
        spool_close(&reply->body, call.file, &call.error);
    }
    if (error_is_set(&call.error))
        web_refuse(reply, status_of(&call), call.error.message);
}
