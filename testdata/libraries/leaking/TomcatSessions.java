// A crawler sends no cookies, so each of its requests to an embedded Tomcat makes a session.
//
// Needs:  org.apache.tomcat.embed:tomcat-embed-core:10.1.31
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: ManagerBase.sessions or StandardManager.sessions
// Bytes:  22 MiB or more
// Says:   2,?000
// Says:   \$Cart\b
// Says:   (?i)session
package com.acme;

import harness.Harness;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

public class TomcatSessions extends HttpServlet {
    record Cart(String recommendations) {}

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        request.getSession().setAttribute("cart", new Cart(Harness.text(0, 12_000)));
    }

    static int start() throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new TomcatSessions());
        context.addServletMappingDecoded("/", "shop");
        tomcat.start();
        return tomcat.getConnector().getLocalPort();
    }

    public static void main(String[] args) throws Exception {
        Harness.visit(start(), 2000);
        Harness.dump();
    }
}
