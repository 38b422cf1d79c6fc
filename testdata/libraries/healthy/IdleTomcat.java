// Tomcat has served 200 visitors, who each have a small session.
//
// Needs:  org.apache.tomcat.embed:tomcat-embed-core:10.1.31
// Flags:  -Xmx256m -Dvisits=200
// Layout: webapp
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

public class IdleTomcat extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        request.getSession().setAttribute("user", Harness.text(0, 40));
    }
}
