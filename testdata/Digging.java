import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.*;

/** Things to look at without SQL. It writes what Java prints for PRINTED to expected.txt. */
public final class Digging {
    enum Colour {
        RED, GREEN;

        final String name = "not this one";
    }

    static final class Link {
        Link next;
        Colour colour;
        boolean open = true;
    }

    static final Object[] PRINTED = {
        true, 'é', (byte) -3, 0.1f, 1234.5, Long.MIN_VALUE, Colour.GREEN, null, "text",
        new AtomicBoolean(true), new AtomicLong(-7), new AtomicReference<>("inside"), new LongAdder(),
        Instant.ofEpochSecond(-1, 5000), LocalDate.of(2024, 2, 29), LocalTime.of(1, 2, 3, 4),
        LocalDateTime.of(2020, 1, 2, 3, 4, 5), ZonedDateTime.of(2020, 7, 2, 3, 4, 5, 0, ZoneId.of("Europe/Oslo")),
        new BigDecimal("-0.0120"), new BigDecimal("123456789012345678901234567890.25"),
        BigInteger.ZERO, BigInteger.TEN.pow(40).negate(), UUID.randomUUID()};
    static final Date DATE = new Date(-1);
    static final Duration DURATION = Duration.ofMillis(-5_400_500);
    static final Map<String, byte[]> SIZES = new LinkedHashMap<>();
    static final Map<String, String> COMPUTING = new ConcurrentHashMap<>();
    static final List<Object> VIEW = new ArrayList<>(Arrays.asList(PRINTED)).subList(1, 3);
    static final long[] LONGS = {10, Long.MAX_VALUE - 1, -2, Long.MAX_VALUE, 9, -10};
    static final String[] TEXTS = {"\u00c9COLE \u041f\u0440\u0438\u0432\u0435\u0442", "", String.join("-", Collections.nCopies(300, "ab")) + "-far-end"};
    static final byte[] REQUEST = "GET /cart HTTP/1.1".getBytes();
    static Link chain;

    static String idle(String secret) {
        try {
            Idle.untilEndOfInput();
        } catch (java.io.IOException e) {
            throw new IllegalStateException(e);
        }
        return secret;
    }

    public static void main(String[] args) throws Exception {
        try (PrintWriter out = new PrintWriter("expected.txt", "UTF-8")) {
            for (Object value : PRINTED) out.println(value);
        }
        for (int i = 0; i < 1000; i++) {
            SIZES.put("k" + i, new byte[i * 7 % 1000 * 8]);
            Link link = new Link();
            link.next = chain;
            link.colour = i % 4 == 0 ? Colour.RED : Colour.GREEN;
            chain = link;
        }
        COMPUTING.put("a", "done");
        COMPUTING.computeIfAbsent("b", key -> idle(key.concat("-secret")));
    }
}
