// An application in a jar of its own, last on the class path, keeps receipts in a Guava table.
//
// Needs:  com.google.guava:guava:33.3.1-jre
// Flags:  -Xmx256m
// Layout: jar
// Dump:   on request
// Kind:   heap
// Holder: com.acme.PlainJar$Ledger.receipts
// Bytes:  22 MiB or more
// Says:   30,?000
// Says:   \$Receipt\b
package com.acme;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import harness.Harness;

public class PlainJar {
    record Receipt(long order, String text) {}

    static final class Ledger {
        private final Table<String, Long, Receipt> receipts = HashBasedTable.create();

        void add(String shop, Receipt receipt) {
            receipts.put(shop, receipt.order(), receipt);
        }
    }

    static final Ledger LEDGER = new Ledger();

    public static void main(String[] args) {
        for (long order = 0; order < 30_000; order++) {
            LEDGER.add("shop-" + order % 40, new Receipt(order, Harness.text(order, 800)));
        }
        Harness.dump();
    }
}
