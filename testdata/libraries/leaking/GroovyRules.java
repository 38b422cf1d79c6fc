// A rule engine compiles a new script for each request, until Metaspace runs out.
//
// Needs:  org.apache.groovy:groovy:4.0.23
// Flags:  -Xmx200m -XX:MaxMetaspaceSize=24m
// Dump:   on OutOfMemoryError
// Kind:   class-loaders
// Holder: com.acme.GroovyRules.loader
// Says:   Metaspace
// Says:   GroovyClassLoader\$InnerLoader
package com.acme;

import groovy.lang.GroovyClassLoader;
import groovy.lang.Script;

public class GroovyRules {
    static final GroovyRules ENGINE = new GroovyRules();

    private final GroovyClassLoader loader = new GroovyClassLoader();

    Object decide(int amount) throws ReflectiveOperationException {
        Class<?> rule = loader.parseClass(amount + " > 100 ? 'review' : 'accept'");
        return ((Script) rule.getConstructor().newInstance()).run();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int amount = 0; ; amount++) ENGINE.decide(amount);
    }
}
