// A rule is compiled once, and run many times.
//
// Needs:  org.apache.groovy:groovy:4.0.23
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   none
package com.acme;

import groovy.lang.GroovyShell;
import groovy.lang.Script;
import harness.Harness;

public class OneGroovyScript {
    static final Script RULE = new GroovyShell().parse("amount > 100 ? 'review' : 'accept'");

    public static void main(String[] args) {
        for (int amount = 0; amount < 5000; amount++) {
            RULE.setProperty("amount", amount);
            RULE.run();
        }
        Harness.dump();
    }
}
