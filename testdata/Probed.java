/** Prints whether its own code calls a probe: only then can one overflow the stack. */
public class Probed {
    static void sink() { sink(); }

    public static void main(String[] args) {
        try {
            sink();
        } catch (StackOverflowError overflow) {
            System.out.println(overflow.getStackTrace()[0].getClassName().equals("java.lang.HprofProbe"));
        }
    }
}
