// Each job gets a logger named after it, and Logback keeps every logger for good.
//
// Needs:  ch.qos.logback:logback-classic:1.5.11
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: ch.qos.logback.classic.LoggerContext
// Says:   100,?\d{3}
// Says:   (?i)loggers
package com.acme;

import harness.Harness;
import org.slf4j.LoggerFactory;

public class LogbackLoggers {
    static void runJob(int tenant, int job) {
        LoggerFactory.getLogger("jobs.tenant-" + tenant + ".nightly-export-" + job)
                .trace("started");
    }

    public static void main(String[] args) {
        for (int job = 0; job < 100_000; job++) runJob(job % 500, job);
        Harness.dump();
    }
}
