import java.io.DataInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A heap to find one's way in: a known map, two threads and a lock, and hostile names. */
public class Browsed {
    /** A terminal that obeyed this would change its title, and clear its screen. */
    static final String HOSTILE = "evil\033]0;pwned\007\033[2J\u009b2J\u202e\u540d\u524d";

    static final Map<String, Account> ACCOUNTS = new LinkedHashMap<>();
    static final ReentrantLock VAULT = new ReentrantLock();
    static Object guest;

    static class Account {
        final String owner;
        final byte[] history;

        Account(String owner, int bytes) {
            this.owner = owner;
            history = new byte[bytes];
        }
    }

    static class Receipt {}

    public static class GuestXX {
        final String motto = HOSTILE;
    }

    static class Renamer extends ClassLoader {
        /** The two X become the code that resets a terminal. */
        Class<?> hostileGuest() throws Exception {
            try (InputStream in = Browsed.class.getResourceAsStream("Browsed$GuestXX.class")) {
                byte[] bytes = new byte[in.available()];
                new DataInputStream(in).readFully(bytes);
                bytes = new String(bytes, StandardCharsets.ISO_8859_1)
                        .replace("GuestXX", "Guest\033c")
                        .getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static void guardVault() {
        Receipt receipt = new Receipt();
        VAULT.lock();
        while (VAULT.isLocked()) LockSupport.park();
        guest = receipt;
    }

    static void start(String name, Runnable work) throws InterruptedException {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 5000; i++)
            ACCOUNTS.put("key-" + i, new Account("owner-" + i, i == 3210 ? 100_000 : 2000));
        guest = new Renamer().hostileGuest().getConstructor().newInstance();
        start("teller", Browsed::guardVault);
        start(HOSTILE, VAULT::lock);
        Idle.untilEndOfInput();
    }
}
