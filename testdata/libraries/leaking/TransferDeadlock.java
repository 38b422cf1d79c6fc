// Two transfers lock the same accounts in opposite orders. The other workers wait behind them, and
// the queue backs up.
//
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   deadlock
// Holder: com.acme.TransferDeadlock$Account.lock
// Says:   pool-1-thread-1
// Says:   pool-1-thread-2
// Says:   \$Transfer\.run
package com.acme;

import harness.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

public class TransferDeadlock {
    static final class Account {
        final ReentrantLock lock = new ReentrantLock();
        long balance;
    }

    record Transfer(Account from, Account to, byte[] receipt) implements Runnable {
        @Override
        public void run() {
            from.lock.lock();
            Harness.await(to.lock::isLocked); // the unlucky timing
            to.lock.lock();
            from.balance--;
            to.balance++;
            to.lock.unlock();
            from.lock.unlock();
        }
    }

    static final ExecutorService PAYMENTS = Executors.newFixedThreadPool(8);

    static void pay(Account from, Account to, int id) {
        PAYMENTS.submit(new Transfer(from, to, Harness.bytes(id, 1000)));
    }

    public static void main(String[] args) {
        Account shop = new Account();
        Account bank = new Account();
        pay(shop, bank, 0);
        pay(bank, shop, 1);
        Harness.await(() -> shop.lock.hasQueuedThreads() && bank.lock.hasQueuedThreads());
        for (int id = 2; id < 20_000; id++) pay(shop, bank, id);
        Harness.await(() -> shop.lock.getQueueLength() == 7);
        Harness.dump();
    }
}
