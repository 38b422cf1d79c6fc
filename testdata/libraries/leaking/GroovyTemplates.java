// A template is compiled for each message and cached by its text, which has the name filled in.
// Each has a class loader, though Metaspace has not run out yet.
//
// Needs:  org.apache.groovy:groovy:4.0.23
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   class-loaders
// Holder: com.acme.GroovyTemplates.COMPILED
// Says:   \b(600|1,?200)\b
// Says:   GroovyClassLoader
package com.acme;

import groovy.lang.GroovyShell;
import groovy.lang.Script;
import harness.Harness;
import java.util.HashMap;
import java.util.Map;

public class GroovyTemplates {
    static final Map<String, Script> COMPILED = new HashMap<>();

    static Object greet(String name) {
        String template = "'Dear " + name + "'";
        return COMPILED.computeIfAbsent(template, text -> new GroovyShell().parse(text)).run();
    }

    public static void main(String[] args) {
        for (int i = 0; i < 600; i++) greet(Harness.text(i, 30));
        Harness.dump();
    }
}
