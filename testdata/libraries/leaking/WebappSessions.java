// A servlet in WEB-INF/classes keeps search results in sessions that never expire. The main class
// is the container's.
//
// Needs:  org.apache.tomcat.embed:tomcat-embed-core:10.1.31
// Flags:  -Xmx256m -Dvisits=1500
// Layout: webapp
// Dump:   on request
// Kind:   heap
// Holder: ManagerBase.sessions or StandardManager.sessions
// Bytes:  21 MiB or more
// Says:   1,?500
// Says:   \$SearchHit\b
// Says:   (?i)session
package com.acme;

import harness.Harness;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.util.ArrayList;
import java.util.List;

public class WebappSessions extends HttpServlet {
    record SearchHit(int rank, String snippet) {}

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        List<SearchHit> hits = new ArrayList<>();
        for (int rank = 0; rank < 30; rank++) {
            hits.add(new SearchHit(rank, Harness.text(rank, 500)));
        }
        HttpSession session = request.getSession();
        session.setMaxInactiveInterval(-1);
        session.setAttribute("lastSearch", hits);
    }
}
