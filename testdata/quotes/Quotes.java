package com.shop;

import java.time.Instant;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A Spring service with the leak that docs/walkthrough.md finds. Usage: Quotes REQUESTS */
@Configuration
@EnableCaching
public class Quotes {
    static final String[] COUNTRIES = {"DE", "FR", "DE", "NL"};

    static AnnotationConfigApplicationContext application;

    public record Request(String country, Instant at) {}

    public record Quote(String customer, byte[] label) {}

    public static class Shipping {
        @Cacheable("quotes")
        public Quote quote(Request request) {
            return new Quote("user7@example.com", new byte[4000]);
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

    public static void main(String[] args) {
        application = new AnnotationConfigApplicationContext(Quotes.class);
        Shipping shipping = application.getBean(Shipping.class);
        Instant start = Instant.parse("2026-01-05T09:00:00Z");
        for (int i = 0; i < Integer.parseInt(args[0]); i++)
            shipping.quote(new Request(COUNTRIES[i % COUNTRIES.length], start.plusSeconds(i)));
    }
}
