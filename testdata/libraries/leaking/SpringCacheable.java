// A @Cacheable method is keyed by request id, in a cache that never evicts. No field of the
// application leads to the cache.
//
// Needs:  org.springframework:spring-context:6.1.14
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: org.springframework.cache.concurrent.ConcurrentMapCache
// Bytes:  19 MiB or more
// Says:   20,?000
// Says:   \$Quote\b
// Says:   shippingQuotes
package com.acme;

import harness.Harness;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
@EnableCaching
public class SpringCacheable {
    public record Quote(long cents, String terms) {}

    public static class Shipping {
        @Cacheable("shippingQuotes")
        public Quote quote(String requestId) {
            return new Quote(499, Harness.text(0, 1000));
        }
    }

    @Bean
    CacheManager cacheManager() {
        return new ConcurrentMapCacheManager();
    }

    @Bean
    Shipping shipping() {
        return new Shipping();
    }

    static void serve() {
        var context = new AnnotationConfigApplicationContext(SpringCacheable.class);
        context.registerShutdownHook();
        Shipping shipping = context.getBean(Shipping.class);
        for (int i = 0; i < 20_000; i++) shipping.quote(Harness.text(i, 36));
    }

    public static void main(String[] args) {
        serve();
        Harness.dump();
    }
}
