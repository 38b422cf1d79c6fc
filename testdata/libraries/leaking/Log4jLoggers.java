// Each connection gets a logger named after it, and Log4j keeps every logger for good.
//
// Needs:  org.apache.logging.log4j:log4j-core:2.23.1
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: LoggerContext.loggerRegistry or LoggerRegistry.map
// Says:   100,?00\d
// Says:   (?i)loggers
package com.acme;

import harness.Harness;
import org.apache.logging.log4j.LogManager;

public class Log4jLoggers {
    static void accept(long connection) {
        LogManager.getLogger("gateway.inbound.connection-" + connection).debug("accepted");
    }

    public static void main(String[] args) {
        for (long connection = 0; connection < 100_000; connection++) accept(connection);
        Harness.dump();
    }
}
