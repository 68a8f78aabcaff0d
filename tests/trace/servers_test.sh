#!/bin/sh
# Debian's servers, as they are really run: every request from a client on loopback is counted.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE/tests/support/programs.sh"

nginx=$SOURCE/build/devtools/nginx/usr/sbin/nginx

choose_port() {
    port=$(output_of python3 -c 'import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
}

# Stops the server if the case fails.
guard() {
    trap 'kill "$(cat server.pid)" 2>/dev/null || :' EXIT
}

# calls FUNCTION N: in all the files together, once the server has gone.
calls() {
    wait_until no_files 'prof-record-*' .
    for file in out*.prof; do
        info "$file" '.complete and .lost == 0'
        output_of "$PROF" stats "$file" --json
    done | holds -s "add | map(select(.name == \"$1\").count) | add == $2"
}

# configure_nginx DAEMON: as root, its workers become nobody.
configure_nginx() {
    "$nginx" -v || skip "nginx could not be unpacked"
    choose_port
    cat >nginx.conf <<END
daemon $1;
worker_processes 3;
pid server.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen 127.0.0.1:$port reuseport; location / { return 200 "hello"; } }
}
END
    guard
}

record_nginx() {
    "$PROF" record -o out.prof --trace ngx_http_process_request -- \
        "$nginx" -p "$PWD" -c nginx.conf -e errors
}

request() {
    python3 - "$port" "$1" <<'END'
import http.client, sys
for _ in range(int(sys.argv[2])):
    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=60)
    connection.request("GET", "/")
    assert connection.getresponse().read() == b"hello"
    connection.close()
END
}

nginx_in_the_foreground_has_every_request() {
    configure_nginx off
    record_nginx &
    wait_until [ -s server.pid ]
    request 500
    kill -QUIT "$(cat server.pid)"
    wait $!
    [ "$(echo out*.prof)" = out.prof ]
    calls ngx_http_process_request 500
}

nginx_as_a_daemon_has_every_request_across_a_reload() {
    configure_nginx on
    exits 0 record_nginx
    wait_until [ -s server.pid ]
    request 300
    kill -HUP "$(cat server.pid)"
    sleep 1
    request 200
    kill -QUIT "$(cat server.pid)"
    calls ngx_http_process_request 500
}

# Debian's redis-server is a link to this, in a package that would also start it.
redis_as_a_daemon_has_every_request() {
    ln -s "$(command -v redis-check-rdb)" redis-server || skip "redis is not installed"
    choose_port
    guard
    exits 0 "$PROF" record -o out.prof --trace incrCommand -- ./redis-server --daemonize yes \
        --bind 127.0.0.1 --port "$port" --pidfile "$PWD/server.pid" --dir "$PWD"
    wait_until redis-cli -p "$port" ping
    output_of redis-cli -p "$port" -r 700 incr hits >/dev/null
    output_of redis-cli -p "$port" bgsave
    [ "$(output_of redis-cli -p "$port" -r 300 incr hits | tail -n 1)" = 1000 ]
    redis-cli -p "$port" shutdown nosave
    calls incrCommand 1000
}

run_cases \
    nginx_in_the_foreground_has_every_request \
    nginx_as_a_daemon_has_every_request_across_a_reload \
    redis_as_a_daemon_has_every_request
