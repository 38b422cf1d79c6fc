/** Allocates the same objects at the same lines on every run, and keeps them all. */
public class Sites {
    static final class Pair {
        Object left, right;
    }

    static final Pair[] BEGIN_PAIRS = new Pair[300];

    static Pair pair(int i) {
        Pair pair = new Pair();
        pair.left = new long[i % 2 == 0 ? 4 : 8];
        pair.right = i % 3 == 0 ? new Pair() : null;
        return pair;
    }

    public static void main(String[] args) {
        for (int i = 0; i < BEGIN_PAIRS.length; i++) BEGIN_PAIRS[i] = pair(i);
    }
}
