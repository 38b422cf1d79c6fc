/** Prints the nanoseconds that one call or allocation takes. Usage: Costs calls|objects|outside COUNT */
public class Costs {
    static final Object[] recent = new Object[1024];
    static long calls;

    static class Item { long value; }

    static int fib(int n) {
        calls++;
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static void third(int i) { recent[i & 1023] = i % 2 == 0 ? new Item() : new int[2]; }
    static void second(int count) { for (int i = 0; i < count; i++) third(i); }
    static void first(int count) { second(count); }

    static void run(String kind, int count) {
        if (kind.equals("objects")) first(count);
        else if (kind.equals("outside")) Outside.work(count);
        else for (calls = 0; calls < count;) fib(15);
    }

    public static void main(String[] args) {
        int count = Integer.parseInt(args[1]);
        run(args[0], count / 10);
        long start = System.nanoTime();
        run(args[0], count);
        System.out.println((double) (System.nanoTime() - start) / count);
    }
}

/** Calls and allocates, and is left out of include=. */
class Outside {
    static final Object[] recent = new Object[1024];

    static void step(int i) { recent[i & 1023] = new int[] {i}; }
    static void work(int count) { for (int i = 0; i < count; i++) step(i); }
}
