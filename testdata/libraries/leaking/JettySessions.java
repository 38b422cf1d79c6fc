// Each health check makes a session in Jetty, where by default none expires.
//
// Needs:  org.eclipse.jetty.ee10:jetty-ee10-servlet:12.0.14
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: DefaultSessionCache._sessions
// Bytes:  22 MiB or more
// Says:   2,?000
// Says:   \$Profile\b
// Says:   (?i)session
package com.acme;

import harness.Harness;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.InetSocketAddress;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

public class JettySessions extends HttpServlet {
    record Profile(String preferences) {}

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        request.getSession().setAttribute("profile", new Profile(Harness.text(0, 12_000)));
    }

    static int start() throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        context.addServlet(JettySessions.class, "/");
        server.setHandler(context);
        server.start();
        return server.getURI().getPort();
    }

    public static void main(String[] args) throws Exception {
        Harness.visit(start(), 2000);
        Harness.dump();
    }
}
