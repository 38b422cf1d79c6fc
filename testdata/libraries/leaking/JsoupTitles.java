// A crawler keeps one Element per page, which keeps the whole Document by parentNode.
//
// Needs:  org.jsoup:jsoup:1.17.2
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: Crawler.hits
// Says:   Hit\.heading
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import org.jsoup.*;
import org.jsoup.nodes.*;

public class JsoupTitles {
    record Hit(String url, Element heading) {}

    static class Crawler implements Runnable {
        final List<Hit> hits = new ArrayList<>();
        final Set<String> seen = new HashSet<>();

        public void run() {
            for (int i = 0; i < 300; i++) {
                StringBuilder b = new StringBuilder("<h1>T" + i + "</h1>");
                for (int j = 0; j < 250; j++)
                    b.append("<p class=x><a href=/p" + j + ">" + Harness.text(j, 60) + "</a></p>");
                seen.add("/p" + i);
                hits.add(new Hit("/p" + i, Jsoup.parse(b.toString()).selectFirst("h1")));
            }
        }
    }

    public static void main(String[] a) {
        Crawler c = new Crawler();
        c.run();
        Harness.dump(c);
    }
}
