// A durable job is stored per order, and never deleted.
//
// Needs:  org.quartz-scheduler:quartz:2.3.2
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: QuartzDurable.scheduler
// Says:   JobDetail|JobWrapper
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import org.quartz.*;
import org.quartz.impl.*;

public class QuartzDurable {
    public static class Reminder implements Job {
        public void execute(JobExecutionContext c) {}
    }

    private final Scheduler scheduler;

    QuartzDurable() throws Exception {
        scheduler = StdSchedulerFactory.getDefaultScheduler();
        scheduler.start();
    }

    public static void main(String[] a) throws Exception {
        QuartzDurable s = new QuartzDurable();
        for (int i = 0; i < 12000; i++)
            s.scheduler.addJob(JobBuilder.newJob(Reminder.class)
                                       .withIdentity("order-" + i)
                                       .storeDurably()
                                       .usingJobData("mail", Harness.text(i, 2200))
                                       .build(),
                    false);
        Harness.dump(s);
    }
}
