import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Dumps a B-tree, as a database has, with 4 branches at each level. Usage: Branches LEVELS FILE */
public class Branches {
    static final class Page {
        Branch[] children;
        byte[] row;
    }

    static final class Branch {
        Page page;
    }

    static Page ROOT;

    static Page page(int levels) {
        Page page = new Page();
        if (levels == 0) page.row = new byte[2000];
        else page.children = new Branch[4];
        for (int i = 0; levels > 0 && i < page.children.length; i++) {
            page.children[i] = new Branch();
            page.children[i].page = page(levels - 1);
        }
        return page;
    }

    public static void main(String[] args) throws Exception {
        ROOT = page(Integer.parseInt(args[0]));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    }
}
