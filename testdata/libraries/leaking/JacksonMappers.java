// Mappers are cached by their options, but Options has no equals(), so each request adds a mapper.
//
// Needs:  com.fasterxml.jackson.core:jackson-databind:2.17.2
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.JacksonMappers.MAPPERS
// Says:   3,?000
// Says:   ObjectMapper
package com.acme;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import harness.Harness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public class JacksonMappers {
    public record Order(long id, String customer, List<String> items) {}

    static final class Options {
        boolean pretty;
    }

    static final Map<Options, ObjectMapper> MAPPERS = new ConcurrentHashMap<>();

    static ObjectMapper newMapper(Options options) {
        return new ObjectMapper().configure(SerializationFeature.INDENT_OUTPUT, options.pretty);
    }

    static Order copy(Order order) throws IOException {
        ObjectMapper mapper = MAPPERS.computeIfAbsent(new Options(), JacksonMappers::newMapper);
        return mapper.readValue(mapper.writeValueAsString(order), Order.class);
    }

    public static void main(String[] args) throws IOException {
        for (int id = 0; id < 3000; id++) copy(new Order(id, Harness.text(id, 30), List.of("tea")));
        Harness.dump();
    }
}
