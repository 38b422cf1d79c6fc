// A slow actor has an unbounded mailbox.
//
// Needs:  com.typesafe.akka:akka-actor_2.13:2.6.21
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   backlog
// Holder: com.acme.AkkaMailbox
// Says:   Invoice
package com.acme;

import akka.actor.*;
import harness.Harness;
import java.util.*;
import java.util.concurrent.*;

public class AkkaMailbox {
    record Invoice(int id, String xml) {}

    public static class Printer extends AbstractActor {
        public Receive createReceive() {
            return receiveBuilder().match(Invoice.class, i -> Thread.sleep(2000)).build();
        }
    }

    public static void main(String[] a) {
        ActorSystem s = ActorSystem.create("shop");
        ActorRef p = s.actorOf(Props.create(Printer.class), "printer");
        for (int i = 0; i < 40000; i++) p.tell(new Invoice(i, Harness.text(i, 700)), ActorRef.noSender());
        Harness.dump(s);
    }
}
