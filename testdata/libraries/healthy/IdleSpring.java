// A Spring Boot application has started, and waits for work.
//
// Needs:  org.springframework.boot:spring-boot:3.3.5
// Needs:  org.springframework.boot:spring-boot-loader:3.3.5
// Flags:  -Xmx256m
// Layout: spring-boot
// Dump:   on request
// Kind:   none
package com.acme;

import harness.Harness;
import java.time.Clock;
import org.springframework.boot.SpringApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
public class IdleSpring {
    record Billing(Clock clock, String apiKey) {}

    @Bean
    Billing billing() {
        return new Billing(Clock.systemUTC(), Harness.SECRET);
    }

    public static void main(String[] args) {
        Harness.dump(SpringApplication.run(IdleSpring.class, args));
    }
}
