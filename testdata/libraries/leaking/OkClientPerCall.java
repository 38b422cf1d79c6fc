// A new OkHttpClient (3.x) per request: each has a pool, a thread and a socket.
//
// Needs:  com.squareup.okhttp3:okhttp:3.14.9
// Flags:  -Xmx256m -Dsun.net.httpserver.maxIdleConnections=2000 -Dsun.net.httpserver.nodelay=true
// Dump:   on request
// Kind:   threads
// Holder: RealConnectionPool
// Says:   ConnectionPool
package com.acme;

import harness.Harness;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import okhttp3.*;

public class OkClientPerCall {
    static String fetch(String u) throws Exception {
        try (Response r = new OkHttpClient().newCall(new Request.Builder().url(u).build()).execute()) {
            return r.body().string();
        }
    }

    public static void main(String[] a) throws Exception {
        var s = com.sun.net.httpserver.HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 50);
        s.createContext("/", e -> {
            e.sendResponseHeaders(200, 2);
            e.getResponseBody().write("ok".getBytes());
            e.close();
        });
        s.start();
        for (int i = 0; i < 600; i++) fetch("http://127.0.0.1:" + s.getAddress().getPort() + "/");
        Harness.dump(s);
    }
}
