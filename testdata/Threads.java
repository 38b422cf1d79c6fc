/** What the workloads do with threads. Virtual ones go through reflection, for Java 8's sake. */
final class Threads {
    interface Job {
        void run() throws Exception;
    }

    private static Runnable orHalt(Job job) {
        return () -> {
            try {
                job.run();
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(70);
            }
        };
    }

    static Thread start(ThreadGroup group, String name, Job job) {
        Thread thread = new Thread(group, orHalt(job), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** The thread is virtual if its name starts with "virtual". */
    static Thread start(String name, Job job) throws Exception {
        if (!name.startsWith("virtual")) return start(null, name, job);
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        type.getMethod("name", String.class).invoke(builder, name);
        return (Thread) type.getMethod("start", Runnable.class).invoke(builder, orHalt(job));
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static boolean canBeVirtual() {
        return Double.parseDouble(System.getProperty("java.specification.version")) >= 21;
    }
}
