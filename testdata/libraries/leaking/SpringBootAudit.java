// A singleton bean, which only the context refers to, remembers every event that it hears.
//
// Needs:  org.springframework.boot:spring-boot:3.3.5
// Needs:  org.springframework.boot:spring-boot-loader:3.3.5
// Flags:  -Xmx256m
// Layout: spring-boot
// Dump:   on request
// Kind:   heap
// Holder: com.acme.SpringBootAudit$AuditTrail.recent
// Bytes:  23 MiB or more
// Says:   25,?000
// Says:   \$OrderPlaced\b
package com.acme;

import harness.Harness;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

@Configuration
public class SpringBootAudit {
    record OrderPlaced(long id, String details) {}

    @Component
    static class AuditTrail {
        private final List<OrderPlaced> recent = new ArrayList<>();

        @EventListener
        synchronized void on(OrderPlaced event) {
            recent.add(event);
        }
    }

    static void takeOrders(ApplicationEventPublisher events) {
        for (long id = 0; id < 25_000; id++) {
            events.publishEvent(new OrderPlaced(id, Harness.text(id, 1000)));
        }
    }

    public static void main(String[] args) {
        takeOrders(SpringApplication.run(SpringBootAudit.class, args));
        Harness.dump();
    }
}
