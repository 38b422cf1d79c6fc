import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Usage: VisualVm DUMP CLASS. Prints the class's objects and the bytes that they retain. */
public class VisualVm {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        for (JavaClass each : heap.getAllClasses()) each.getName();
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot) ((ThreadObjectGCRoot) root).getStackTrace();
        }
        JavaClass wanted = heap.getJavaClassByName(args[1]);
        long retained = 0;
        for (Instance object : wanted.getInstances()) retained += object.getRetainedSize();
        System.out.println(wanted.getInstancesCount() + " " + retained);
    }
}
