// HTTP, and who may speak it: only a page of ours that knows the token, which is the path's first part.
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "base/lazy.h"
#include "formats/instances.h"
#include "view/assets.h"
#include "view/workbench.h"

#define MHD(function) LAZY("libmicrohttpd.so.12", MHD_##function)

enum { MAX_REQUEST_MEGABYTES = 64, STACK_BYTES = 64 << 20 };

typedef enum { TURN_NONE, TURN_DISK, TURN_BENCH, TURN_BENCH_FIRST, TURN_GALLERY } Turn;

static void handle_stop(Workbench *workbench, Exchange *exchange) {
    (void)exchange;
    grower_interrupt(&workbench->bench);
}

typedef struct {
    const char *path;
    Responder *handle;
    Turn turn;
} Route;

static const Route ROUTES[] = {
    {"start", handle_start, TURN_DISK},        {"read", handle_read, TURN_DISK},
    {"save", handle_save, TURN_DISK},          {"grow", handle_grow, TURN_BENCH_FIRST},
    {"stop", handle_stop, TURN_NONE},          {"node", handle_node, TURN_BENCH},
    {"query", handle_query, TURN_BENCH},       {"export", handle_export, TURN_BENCH},
    {"table", handle_table, TURN_BENCH},       {"page", handle_page, TURN_BENCH},
    {"picture", handle_picture, TURN_GALLERY},
};

static const struct {
    const char *path, *type, *text;
} ASSETS[] = {
    {"", "text/html; charset=utf-8", workbench_html},
    {"workbench.js", "text/javascript; charset=utf-8", workbench_script},
    {"workbench.css", "text/css; charset=utf-8", workbench_style},
    {"help.json", "application/json", workbench_help},
};

typedef struct {
    Workbench *workbench;
    struct MHD_Connection *connection;
    const Route *route;
    Text body;
    Exchange exchange;
} Request;

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               struct MHD_Response *response) {
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src blob: data:; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    if (!response) return MHD_NO;
    __typeof__(&MHD_add_response_header) add_header = MHD(add_response_header);
    add_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(headers); i++) add_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD(queue_response)(connection, status, response);
    MHD(destroy_response)(response);
    return result;
}

static struct MHD_Response *lasting(const char *text) {
    return MHD(create_response_from_buffer)(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result turn_away(struct MHD_Connection *connection, unsigned status, const char *reason) {
    return respond(connection, status, "text/plain; charset=utf-8", lasting(reason));
}

static bool is_our_address(const Workbench *workbench, const char *scheme, const char *text) {
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; text && i < COUNT_OF(hosts); i++) {
        char address[64];
        snprintf(address, sizeof address, "%s%s:%d", scheme, hosts[i], workbench->port);
        if (!strcasecmp(text, address)) return true;
    }
    return false;
}

// What follows the token, or null if the request may not pass.
static const char *admit(const Workbench *workbench, struct MHD_Connection *connection, const char *url) {
    const char *host = MHD(lookup_connection_value)(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD(lookup_connection_value)(connection, MHD_HEADER_KIND, "Origin");
    size_t length = strlen(workbench->token);
    if (!is_our_address(workbench, "", host) || (origin && !is_our_address(workbench, "http://", origin)) ||
        strlen(url) < length + 2)
        return NULL;
    // The time that this takes tells nothing about the token.
    int difference = (url[0] ^ '/') | (url[length + 1] ^ '/');
    for (size_t i = 0; i < length; i++) difference |= url[i + 1] ^ workbench->token[i];
    return difference ? NULL : url + length + 2;
}

static enum MHD_Result begin(Workbench *workbench, struct MHD_Connection *connection, const char *url,
                             const char *method, void **state) {
    const char *path = admit(workbench, connection, url);
    if (!path)
        return turn_away(connection, MHD_HTTP_FORBIDDEN,
                         "Open the address that `xylem view` has printed. It is a new one at each start.\n");
    for (size_t i = 0; !strcmp(method, "GET") && i < COUNT_OF(ASSETS); i++)
        if (!strcmp(path, ASSETS[i].path))
            return respond(connection, MHD_HTTP_OK, ASSETS[i].type, lasting(ASSETS[i].text));
    for (size_t i = 0; !strcmp(method, "POST") && i < COUNT_OF(ROUTES); i++) {
        if (strcmp(path, ROUTES[i].path) != 0) continue;
        const char *size = MHD(lookup_connection_value)(connection, MHD_HEADER_KIND, "Content-Length");
        if (MHD(lookup_connection_value)(connection, MHD_HEADER_KIND, "Transfer-Encoding") ||
            (size && strtoull(size, NULL, 10) > (size_t)MAX_REQUEST_MEGABYTES << 20))
            return turn_away(connection, MHD_HTTP_CONTENT_TOO_LARGE,
                             "A request must state its length, which can be at most 64 MB.\n");
        Request *request = *state = allocate(1, sizeof *request);
        *request = (Request){workbench, connection, &ROUTES[i]};
        return MHD_YES;
    }
    return turn_away(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

static void run_handler(void *context) {
    Request *request = context;
    request->route->handle(request->workbench, &request->exchange);
}

static void take_turn(Request *request) {
    Workbench *workbench = request->workbench;
    Turn turn = request->route->turn;
    Grower *grower = turn == TURN_GALLERY ? &workbench->gallery
                     : turn >= TURN_BENCH ? &workbench->bench
                                          : NULL;
    pthread_mutex_t *mutex = grower ? &grower->turn : turn == TURN_DISK ? &workbench->disk : NULL;
    uint64_t epoch = !grower ? 0 : turn == TURN_BENCH_FIRST ? grower_interrupt(grower) : grower_epoch(grower);
    if (mutex) pthread_mutex_lock(mutex);
    if (grower) grower->epoch = epoch;
    char failure[FAILURE_SIZE];
    bool is_done = guarded(run_handler, request, failure);
    if (!is_done && grower) grower_unwatch(grower, NULL);
    if (mutex) pthread_mutex_unlock(mutex);
    if (!is_done) refuse(&request->exchange.error, "%s", failure);
}

static enum MHD_Result answer(Request *request) {
    Exchange *exchange = &request->exchange;
    Text *json = &exchange->json, packet = {0};
    form_read(exchange, (char *)text_string(&request->body), MHD(http_unescape));
    text_add(json, "{");
    take_turn(request);
    if (exchange->error.count) {
        json->count = 1;
        json_string(json, "refusal", text_string(&exchange->error));
    }
    text_add(json, "}");
    text_packet(&packet, json, &exchange->data);
    return respond(request->connection, MHD_HTTP_OK, "application/octet-stream",
                   MHD(create_response_from_buffer_with_free_callback)(packet.count, packet.at, vec_release));
}

typedef struct {
    Workbench *workbench;
    struct MHD_Connection *connection;
    const char *url, *method, *upload;
    size_t *size;
    void **state;
    enum MHD_Result result;
} Arrival;

static void receive(void *context) {
    Arrival *arrival = context;
    Request *request = *arrival->state;
    if (request && *arrival->size) {
        text_append(&request->body, arrival->upload, *arrival->size);
        *arrival->size = 0;
        arrival->result = MHD_YES;
    } else {
        arrival->result = request ? answer(request)
                                  : begin(arrival->workbench, arrival->connection, arrival->url,
                                          arrival->method, arrival->state);
    }
}

static enum MHD_Result serve(void *workbench, struct MHD_Connection *connection, const char *url,
                             const char *method, const char *version, const char *upload, size_t *size,
                             void **state) {
    (void)version;
    Arrival arrival = {workbench, connection, url, method, upload, size, state, MHD_NO};
    guarded(receive, &arrival, (char[FAILURE_SIZE]){0});
    return arrival.result;
}

static void forget(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode code) {
    (void)context, (void)connection, (void)code;
    Request *request = *state;
    if (!request) return;
    vec_free(&request->body);
    vec_free(&request->exchange.form);
    vec_free(&request->exchange.json);
    vec_free(&request->exchange.data);
    vec_free(&request->exchange.error);
    arena_free(&request->exchange.arena);
    free(request);
}

struct MHD_Daemon *server_start(Workbench *workbench) {
    struct sockaddr_in address = {AF_INET, htons(workbench->port), {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon =
        MHD(start_daemon)(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, workbench->port, NULL,
                          NULL, serve, workbench, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_NOTIFY_COMPLETED,
                          forget, NULL, MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES, MHD_OPTION_END);
    if (daemon) workbench->port = MHD(get_daemon_info)(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return daemon;
}

void server_stop(struct MHD_Daemon *daemon) { MHD(stop_daemon)(daemon); }
