/* A web server for one test: serves the current folder on a free port of 127.0.0.1 until it is
 * killed. It prints the port, and then the path of each request, each on a line. */
#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/output_file.h"

enum { MOST_REQUEST_BYTES = 8192, MOST_SECONDS = 60 };

static void answer(int connection)
{
    char bytes[MOST_REQUEST_BYTES];
    ssize_t size = read(connection, bytes, sizeof bytes);
    struct slice request = {bytes, (size_t)MAX(size, 0)};
    struct slice target;
    if (!slice_take_prefix(&request, "GET /") || !slice_take_word(&request, &target))
        return;
    AUTO_FREE char *path = string_format("./%.*s", SLICE_PRINTF(target));
    dprintf(STDOUT_FILENO, "%s\n", path);
    CLEANUP(contents_deinit) struct contents file = {0};
    if (!strstr(path, ".."))
        error_destroy(contents_map(path, &file));
    dprintf(connection, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n",
            file.bytes.size ? "200 OK" : "404 Not Found", file.bytes.size);
    error_destroy(descriptor_write(connection, file.bytes));
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return 1;
    dprintf(STDOUT_FILENO, "%u\n", ntohs(address.sin_port));
    alarm(MOST_SECONDS);
    for (int connection; (connection = accept(listener, NULL, NULL)) >= 0; close(connection))
        answer(connection);
    return 1;
}
