// An AsyncAppender with a huge queue feeds an appender that waits for a server's answer.
//
// Needs:  ch.qos.logback:logback-classic:1.5.11
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog
// Holder: AsyncAppenderBase.blockingQueue or AsyncAppender.blockingQueue
// Bytes:  19 MiB or more
// Says:   20,?000
// Says:   AsyncAppender-Worker-shipping
// Says:   \$ShippingAppender\.append
package com.acme;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import harness.Harness;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

public class LogbackAsync {
    static final class ShippingAppender extends AppenderBase<ILoggingEvent> {
        final CompletableFuture<Void> connected = new CompletableFuture<>();

        @Override
        protected void append(ILoggingEvent event) {
            connected.join();
        }
    }

    static void configure(ShippingAppender shipper) {
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        shipper.start();
        AsyncAppender async = new AsyncAppender();
        async.setContext(root.getLoggerContext());
        async.setName("shipping");
        async.setQueueSize(100_000);
        async.addAppender(shipper);
        async.start();
        root.detachAndStopAllAppenders();
        root.addAppender(async);
    }

    static void charge(long order) {
        LoggerFactory.getLogger(LogbackAsync.class).warn("declined: {}", Harness.text(order, 1000));
    }

    public static void main(String[] args) {
        ShippingAppender shipper = new ShippingAppender();
        configure(shipper);
        charge(0);
        Harness.await(() -> shipper.connected.getNumberOfDependents() > 0);
        for (long order = 1; order <= 20_000; order++) charge(order);
        Harness.dump();
    }
}
