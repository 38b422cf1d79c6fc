// A proxy class is generated per request; a map keyed by Class pins each loader.
//
// Needs:  net.bytebuddy:byte-buddy:1.14.12
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   class-loaders
// Holder: BuddyProxies.ACCESSORS
// Says:   ByteArrayClassLoader
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import net.bytebuddy.*;
import net.bytebuddy.implementation.*;
import net.bytebuddy.matcher.*;

public class BuddyProxies {
    public static class Order {
        public String owner() {
            return "";
        }
    }

    static final Map<Class<?>, java.lang.reflect.Method[]> ACCESSORS = new ConcurrentHashMap<>();

    public static void main(String[] a) throws Exception {
        for (int i = 0; i < 5000; i++) {
            Class<?> c = new ByteBuddy()
                                 .subclass(Order.class)
                                 .method(ElementMatchers.named("owner"))
                                 .intercept(FixedValue.value("u" + i))
                                 .make()
                                 .load(Order.class.getClassLoader())
                                 .getLoaded();
            c.getConstructor().newInstance();
            ACCESSORS.computeIfAbsent(c, Class::getMethods);
        }
        Harness.dump();
    }
}
