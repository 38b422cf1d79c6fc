/**
 * Prints whether its own code calls a probe: only then can one overflow the stack. Where an overflow
 * strikes depends on the frames below, so it takes several tries, and on the JIT, so it takes -Xint.
 */
public class Probed {
    static void sink() { sink(); }

    static boolean overflowsInProbe(int offset) {
        if (offset > 0) return overflowsInProbe(offset - 1);
        try {
            sink();
            return false;
        } catch (StackOverflowError overflow) {
            return overflow.getStackTrace()[0].getClassName().equals("java.lang.HprofProbe");
        }
    }

    public static void main(String[] args) {
        boolean found = false;
        for (int offset = 0; offset < 50 && !found; offset++) found = overflowsInProbe(offset);
        System.out.println(found);
    }
}
